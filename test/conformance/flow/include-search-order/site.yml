- hosts: all
  gather_facts: false
  roles: [r]
  tasks:
    - include_tasks: sub/a.yml
