folds: 5
evaluations: 450
trials: 40
