full_blends: true
