- hosts: a
  gather_facts: false
  tasks:
    - {name: lines, debug: {msg: "one\n  two\n"}}
    - {name: structure, debug: {msg: [1, é, {b: null, a: true}]}}
    - {name: empty, debug: {msg: ""}}
    - {name: variable, debug: {var: stdout}, vars: {stdout: text}}
    - {name: other variable, debug: {var: other}, vars: {other: [1]}}
    - {name: loop, debug: {msg: "{{ item }}"}, loop: [1, two], when: item != 1, tags: verbose}
    - {name: assertion, assert: {that: true}}
    - {name: hidden, fail: {}, no_log: true, ignore_errors: true}
    - {name: success, command: echo out, tags: verbose}
    - {name: skipped, debug: {}, when: false, tags: verbose}
    - {name: failed loop, fail: {msg: "not {{ item }}"}, loop: [x], ignore_errors: true}
    - {name: failure, shell: "echo out; echo more; echo err >&2; exit 3"}
