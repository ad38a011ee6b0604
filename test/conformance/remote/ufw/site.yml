# ufw reports a change only when its rules or status change.
- hosts: node2
  gather_facts: false
  tasks:
    - name: Start clean
      shell: |
        DEBIAN_FRONTEND=noninteractive apt-get -qq install -y ufw
        ufw -f reset
      changed_when: false

    - name: Allow SSH (check mode)
      ufw: {rule: allow, port: '22', proto: tcp, comment: remote logins}
      check_mode: true

    - name: Allow SSH
      ufw: {rule: allow, port: '22', proto: tcp, comment: remote logins}

    - name: Allow SSH (again)
      ufw: {rule: allow, port: '22', proto: tcp, comment: remote logins}

    - name: Allow SSH once more (check mode)
      ufw: {rule: allow, port: '22', proto: tcp, comment: remote logins}
      check_mode: true

    - name: Allow SSH once more
      ufw: {rule: allow, port: '22', proto: tcp, comment: remote logins}

    - name: Deny a network first (check mode)
      ufw: {rule: deny, src: 10.0.0.0/8, insert: 1}
      check_mode: true

    - name: Deny a network first
      ufw: {rule: deny, src: 10.0.0.0/8, insert: 1}

    - name: Deny a network first (again)
      ufw: {rule: deny, src: 10.0.0.0/8, insert: 1}

    - name: A rule on an interface
      ufw: {rule: reject, direction: in, interface: lo, port: '81'}

    - name: A rule on an interface (again)
      ufw: {rule: reject, direction: in, interface: lo, port: '81'}

    - name: Delete it (check mode)
      ufw: {rule: reject, direction: in, interface: lo, port: '81', delete: true}
      check_mode: true

    - name: Delete it
      ufw: {rule: reject, direction: in, interface: lo, port: '81', delete: true}

    - name: Delete it once more (check mode)
      ufw: {rule: reject, direction: in, interface: lo, port: '81', delete: true}
      check_mode: true

    - name: Delete it once more
      ufw: {rule: reject, direction: in, interface: lo, port: '81', delete: true}

    - name: A direction for defaults only
      ufw: {rule: allow, direction: incoming}
      ignore_errors: true
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['msg']) | items2dict }}"

    - name: Already off (check mode)
      ufw: {state: disabled}
      check_mode: true

    - name: Already off
      ufw: {state: disabled}

    - name: Look at the host
      shell: |
        ufw show added; apt-get -qq purge -y ufw >/dev/null
      register: seen
      changed_when: false
    - debug: {var: seen.stdout_lines}
