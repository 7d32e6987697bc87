data: filmtrust
sizes: [[500, 2071]]
draws: 5
