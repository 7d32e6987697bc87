alpha: 2
