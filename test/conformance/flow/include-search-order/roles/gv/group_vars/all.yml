{g: role}
