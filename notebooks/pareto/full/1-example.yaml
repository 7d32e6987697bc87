generations: 100
