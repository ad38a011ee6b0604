own: A
