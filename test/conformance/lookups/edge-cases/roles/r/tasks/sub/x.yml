- debug: {msg: "{{ [lookup('first_found', 'both'), lookup('first_found', 'near')] }}"}
- copy: {src: files/absent, dest: never}
  register: r
  ignore_errors: true
- debug: {msg: "{{ r.msg.splitlines() }}"}
