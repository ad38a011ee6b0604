- name: restart
  lineinfile: {path: log, line: "{{ inventory_hostname }} restarts one", create: true}
