data: ml-1m
users: null
splits: 1
alphas: [3, 5]
literal_parents: 8
