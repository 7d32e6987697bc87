data: filmtrust
seeds: 3
folds: 5
