sizes: [8, 32, 128, 512, 1682]
users: 20
generations: 100
