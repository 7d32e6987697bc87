blocks: 8
seeds: 20
