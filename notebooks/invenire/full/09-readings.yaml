blocks: 6
neighbors: [20, 50, 150]
