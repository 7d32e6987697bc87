seeds: 10
