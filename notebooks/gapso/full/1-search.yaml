folds: 5
seeds: 3
evaluations: 300
