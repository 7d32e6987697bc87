runs: 30
