own: B
