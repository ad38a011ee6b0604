- hosts: node1
  gather_facts: false
  tasks:
    - raw: echo out; echo err >&2
      register: by_raw
    - script: both.sh
      register: by_script
    - name: Without a terminal
      raw: echo out; echo err >&2
      vars: {ansible_ssh_use_tty: false}
      register: piped
    - name: On the controller
      raw: echo out; echo err >&2
      delegate_to: localhost
      register: here
    - raw: echo never
      check_mode: true
      register: dry
    - debug:
        msg: "{{ [by_raw.stdout, by_script.stdout, piped.stdout, piped.stderr, here.stdout, here.stderr, dry] }}"
