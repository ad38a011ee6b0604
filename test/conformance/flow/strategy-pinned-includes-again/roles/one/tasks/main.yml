- debug: {msg: one}
  changed_when: true
  notify: restart
