# reboot comes back with a host that has started afresh.
- hosts: node2
  gather_facts: false
  tasks:
    - name: Start clean
      shell: |
        touch /run/before-reboot
      changed_when: false

    - name: No such command
      reboot: {search_paths: [/nowhere]}
      ignore_errors: true
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['msg']) | items2dict }}"

    - name: A command that fails
      reboot: {reboot_command: /bin/false}
      ignore_errors: true
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['rebooted']) | items2dict }}"

    - name: Reboot (check mode)
      reboot: {reboot_timeout: 120}
      check_mode: true

    - name: Reboot
      reboot: {reboot_timeout: 120}
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['rebooted', 'changed']) | items2dict }}"

    - name: It answers (check mode)
      wait_for_connection: {timeout: 30}
      check_mode: true

    - name: It answers
      wait_for_connection: {timeout: 30}
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['changed']) | items2dict }}"

    - name: Look at the host
      shell: |
        test -e /run/before-reboot || echo fresh
      register: seen
      changed_when: false
    - debug: {var: seen.stdout_lines}
