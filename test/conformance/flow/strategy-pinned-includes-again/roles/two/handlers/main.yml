- name: restart
  lineinfile: {path: log, line: "{{ inventory_hostname }} restarts two", create: true}
