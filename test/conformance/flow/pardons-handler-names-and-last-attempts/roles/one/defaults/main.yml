far: from one
