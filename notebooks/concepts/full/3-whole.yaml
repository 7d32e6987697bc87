users: null
splits: 5
alphas: [2, 3, 4]
literal_parents: 20
