last: one
