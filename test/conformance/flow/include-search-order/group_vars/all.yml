{g: top, t: 1}
