users: null
splits: 3
alphas: [2, 3, 4, 5, 6, 8]
betas: [2, 5, 10, 15, 20, 30]
