{g: sub, s: 1}
