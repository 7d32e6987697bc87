users: null
