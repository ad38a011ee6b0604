- hosts: all
  gather_facts: false
  vars: {port: 2, d: 1, d: 2, x: "{{ nope }}"}
  tasks:
    - debug: {msg: "{{ x }} {{ d }}"}
    - {debug: {msg: hidden}, no_log: true}
    - {include_tasks: more.yml, become: true}
    - {fail: , when: inventory_hostname == 'b'}
