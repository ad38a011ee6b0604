last: two
