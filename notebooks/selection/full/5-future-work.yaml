seeds: 2
folds: 5
