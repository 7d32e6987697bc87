blocks: 6
