data: ml-1m
full_blends: true
