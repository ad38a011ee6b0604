- command: sh fx {{ inventory_hostname }} item {{ item }}
  loop: [1, 2]
