- hosts: all
  gather_facts: false
  tasks:
    - command: hostname
      register: machine
    - raw: echo "$SSH_CLIENT"
      register: client
    - debug:
        msg: "{{ machine.stdout }}, reached from {{ client.stdout.split()[0] }}"
