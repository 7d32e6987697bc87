seeds: 5
folds: 5
