name: env_file
version: 1.0.0
description: Keeps variables in a file of NAME=value lines.
modules:
  env_file:
    description: Sets or removes one variable in a file such as /etc/default/grub, and leaves the other lines alone.
    check_mode: true
    options:
      path: {description: The file. It is made if need be., type: path, required: true}
      name: {description: The variable., required: true}
      value: {description: "Its value, on one line. It is quoted as a shell needs."}
      state: {description: Whether the variable is to be there., choices: [present, absent], default: present}
    required_if:
      - [state, present, [value]]
    needs:
      write: ["{path}"]
    examples: |
      - env_file: {path: /etc/default/grub, name: GRUB_TIMEOUT, value: "2"}
