data: ml-1m
users: null
splits: 1
literal_parents: 8
