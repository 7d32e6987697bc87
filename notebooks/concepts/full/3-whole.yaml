users: null
splits: 5
literal_parents: 20
