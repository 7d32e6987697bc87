blocks: 21
