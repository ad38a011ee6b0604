- name: First
  hosts: a
  gather_facts: false
  tasks:
    - name: kinds of text
      debug:
        msg: ["one\ntwo  \n\tthree\n", "é x", "yes", "", {b: 1, a: null}, "a\rb", "{{ 'long ' * 20 }}text"]
    - {name: loop, debug: {msg: "{{ item }}"}, loop: [1, two], when: item != 1}
    - {name: include, include_tasks: inner.yml, loop: [1]}
    - {name: notify, assert: {that: true}, changed_when: true, notify: handler}
    - {name: hidden, debug: {}, no_log: true}
    - {name: failure, fail: {msg: "two\nlines"}, ignore_errors: true}
    - {name: failed loop, fail: {}, loop: [x], ignore_errors: true}
    - set_stats: {data: {n: 1}}
  handlers:
    - {name: handler, debug: {}}
- hosts: a
  strategy: free
  gather_facts: false
  tasks:
    - {name: last, fail: {}}
