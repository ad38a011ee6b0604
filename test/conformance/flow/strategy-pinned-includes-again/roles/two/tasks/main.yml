- debug: {msg: two}
  changed_when: true
  notify: restart
