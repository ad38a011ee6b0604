# pam_limits and pamd edit one rule and leave the others.
- hosts: node2
  gather_facts: false
  tasks:
    - name: Start clean
      shell: |
        rm -rf /srv/pam && mkdir /srv/pam && cd /srv/pam
        printf '# limits\n* soft nofile 100\nbob hard nproc 5\n' > limits
        printf '#%%PAM-1.0\nauth required pam_env.so\nauth [success=1 default=ignore] pam_unix.so nullok a=1\nauth optional pam_old.so\n' > service
      changed_when: false

    - name: Raise a limit (check mode)
      pam_limits: {dest: /srv/pam/limits, domain: '*', limit_type: soft, limit_item: nofile, value: '200'}
      check_mode: true

    - name: Raise a limit
      pam_limits: {dest: /srv/pam/limits, domain: '*', limit_type: soft, limit_item: nofile, value: '200'}
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['msg']) | items2dict }}"

    - name: Raise a limit (again)
      pam_limits: {dest: /srv/pam/limits, domain: '*', limit_type: soft, limit_item: nofile, value: '200'}

    - name: Keep the higher one
      pam_limits: {dest: /srv/pam/limits, domain: '*', limit_type: soft, limit_item: nofile, value: '150', use_max: true}

    - name: A new limit
      pam_limits: {dest: /srv/pam/limits, domain: al, limit_type: '-', limit_item: core, value: unlimited, comment: why}

    - name: A new limit (again)
      pam_limits: {dest: /srv/pam/limits, domain: al, limit_type: '-', limit_item: core, value: unlimited, comment: why}

    - name: Not a limit
      pam_limits: {dest: /srv/pam/limits, domain: al, limit_type: '-', limit_item: nice, value: '20'}
      ignore_errors: true
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['msg']) | items2dict }}"

    - name: Another control (check mode)
      pamd:
        path: /srv/pam
        name: service
        type: auth
        control: required
        module_path: pam_env.so
        new_control: sufficient
      check_mode: true

    - name: Another control
      pamd:
        path: /srv/pam
        name: service
        type: auth
        control: required
        module_path: pam_env.so
        new_control: sufficient
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['change_count']) | items2dict }}"

    - name: Another control (again)
      pamd:
        path: /srv/pam
        name: service
        type: auth
        control: required
        module_path: pam_env.so
        new_control: sufficient

    - name: A rule before (check mode)
      pamd:
        path: /srv/pam
        name: service
        type: auth
        control: '[success=1 default=ignore]'
        module_path: pam_unix.so
        state: before
        new_type: auth
        new_control: required
        new_module_path: pam_faillock.so
        module_arguments: preauth deny=3
      check_mode: true

    - name: A rule before
      pamd:
        path: /srv/pam
        name: service
        type: auth
        control: '[success=1 default=ignore]'
        module_path: pam_unix.so
        state: before
        new_type: auth
        new_control: required
        new_module_path: pam_faillock.so
        module_arguments: preauth deny=3
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['change_count']) | items2dict }}"

    - name: A rule before (again)
      pamd:
        path: /srv/pam
        name: service
        type: auth
        control: '[success=1 default=ignore]'
        module_path: pam_unix.so
        state: before
        new_type: auth
        new_control: required
        new_module_path: pam_faillock.so
        module_arguments: preauth deny=3

    - name: A rule after (check mode)
      pamd:
        path: /srv/pam
        name: service
        type: auth
        control: '[success=1 default=ignore]'
        module_path: pam_unix.so
        state: after
        new_type: auth
        new_control: requisite
        new_module_path: pam_deny.so
      check_mode: true

    - name: A rule after
      pamd:
        path: /srv/pam
        name: service
        type: auth
        control: '[success=1 default=ignore]'
        module_path: pam_unix.so
        state: after
        new_type: auth
        new_control: requisite
        new_module_path: pam_deny.so
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['change_count']) | items2dict }}"

    - name: A rule after (again)
      pamd:
        path: /srv/pam
        name: service
        type: auth
        control: '[success=1 default=ignore]'
        module_path: pam_unix.so
        state: after
        new_type: auth
        new_control: requisite
        new_module_path: pam_deny.so

    - name: More arguments (check mode)
      pamd:
        path: /srv/pam
        name: service
        type: auth
        control: '[success=1 default=ignore]'
        module_path: pam_unix.so
        state: args_present
        module_arguments: [a=2, quiet]
      check_mode: true

    - name: More arguments
      pamd:
        path: /srv/pam
        name: service
        type: auth
        control: '[success=1 default=ignore]'
        module_path: pam_unix.so
        state: args_present
        module_arguments: [a=2, quiet]
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['change_count']) | items2dict }}"

    - name: More arguments (again)
      pamd:
        path: /srv/pam
        name: service
        type: auth
        control: '[success=1 default=ignore]'
        module_path: pam_unix.so
        state: args_present
        module_arguments: [a=2, quiet]

    - name: Fewer arguments (check mode)
      pamd:
        path: /srv/pam
        name: service
        type: auth
        control: '[success=1 default=ignore]'
        module_path: pam_unix.so
        state: args_absent
        module_arguments: nullok
      check_mode: true

    - name: Fewer arguments
      pamd:
        path: /srv/pam
        name: service
        type: auth
        control: '[success=1 default=ignore]'
        module_path: pam_unix.so
        state: args_absent
        module_arguments: nullok
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['change_count']) | items2dict }}"

    - name: Fewer arguments (again)
      pamd:
        path: /srv/pam
        name: service
        type: auth
        control: '[success=1 default=ignore]'
        module_path: pam_unix.so
        state: args_absent
        module_arguments: nullok

    - name: Remove a rule (check mode)
      pamd:
        path: /srv/pam
        name: service
        type: auth
        control: optional
        module_path: pam_old.so
        state: absent
      check_mode: true

    - name: Remove a rule
      pamd:
        path: /srv/pam
        name: service
        type: auth
        control: optional
        module_path: pam_old.so
        state: absent
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['change_count']) | items2dict }}"

    - name: Remove a rule (again)
      pamd:
        path: /srv/pam
        name: service
        type: auth
        control: optional
        module_path: pam_old.so
        state: absent

    - name: Look at the host
      shell: |
        cat /srv/pam/limits; grep '^auth' /srv/pam/service
      register: seen
      changed_when: false
    - debug: {var: seen.stdout_lines}
