- hosts: localhost
  gather_facts: false
  tasks:
    - shell: echo $0
      register: setting
    - shell: echo $0
      vars: {ansible_shell_executable: /bin/dash}
      register: variable
    - shell: {cmd: echo $0, executable: /bin/sh}
      register: option
    - debug:
        msg: "{{ [setting, variable, option] | map(attribute='stdout') | join(' ') }}"
