data: jester
sizes: [[200, 100], [500, 100]]
draws: 5
