data: ml-1m
seeds: 1
folds: 4
