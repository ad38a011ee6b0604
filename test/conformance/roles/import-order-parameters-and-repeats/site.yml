- hosts: all
  gather_facts: false
  roles:
    - {role: outer, p: parameter}
    - {role: outer, p: parameter}
  handlers:
    - {name: own, listen: topic, debug: {msg: play}}
- hosts: all
  gather_facts: false
  tasks:
    - import_role: {name: outer}
    - {name: a role outranks the one that it imports, debug: {var: d}}
