d: outer
