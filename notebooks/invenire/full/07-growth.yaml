blocks: 8
