data: ml-1m
sizes: [[300, 900], [600, 1200]]
draws: 5
