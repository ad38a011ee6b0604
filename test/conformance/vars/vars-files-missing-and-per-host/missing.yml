- hosts: a
  gather_facts: false
  vars_files: [absent.yml]
  tasks:
    - debug: {msg: ran}
