users: null
rival_users: 200
