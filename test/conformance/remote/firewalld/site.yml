# firewalld keeps the running and the saved settings apart. The default zone lets all through.
- hosts: node2
  gather_facts: false
  tasks:
    - name: Start clean
      shell: |
        DEBIAN_FRONTEND=noninteractive apt-get -qq install -y firewalld
        firewall-offline-cmd --set-default-zone=trusted; systemctl restart firewalld
      changed_when: false

    - name: A port, for now (check mode)
      firewalld: {zone: dmz, port: 81/tcp, state: enabled}
      check_mode: true

    - name: A port, for now
      firewalld: {zone: dmz, port: 81/tcp, state: enabled}
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['msg']) | items2dict }}"

    - name: A port, for now (again)
      firewalld: {zone: dmz, port: 81/tcp, state: enabled}

    - name: The port, for good
      firewalld: {zone: dmz, permanent: true, port: 81/tcp, immediate: true, state: enabled}
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['msg']) | items2dict }}"

    - name: The port, for good (again)
      firewalld: {zone: dmz, permanent: true, port: 81/tcp, immediate: true, state: enabled}

    - name: A rich rule
      firewalld: {zone: dmz, permanent: true, rich_rule: rule family=ipv4 source address=10.0.0.0/8 accept, state: enabled}

    - name: A rich rule (again)
      firewalld: {zone: dmz, permanent: true, rich_rule: rule family=ipv4 source address=10.0.0.0/8 accept, state: enabled}

    - name: A forward
      firewalld: {zone: dmz, permanent: true, port_forward: [{port: '82', proto: tcp, toport: '83'}], state: enabled}

    - name: A forward (again)
      firewalld: {zone: dmz, permanent: true, port_forward: [{port: '82', proto: tcp, toport: '83'}], state: enabled}

    - name: A source
      firewalld: {zone: dmz, permanent: true, source: 10.1.0.0/16, state: enabled}
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['msg']) | items2dict }}"

    - name: A source (again)
      firewalld: {zone: dmz, permanent: true, source: 10.1.0.0/16, state: enabled}

    - name: A target
      firewalld: {zone: dmz, permanent: true, target: '%%REJECT%%', state: enabled}

    - name: A target (again)
      firewalld: {zone: dmz, permanent: true, target: '%%REJECT%%', state: enabled}

    - name: A zone
      firewalld: {zone: sample, permanent: true, state: present}
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['msg']) | items2dict }}"

    - name: A zone (again)
      firewalld: {zone: sample, permanent: true, state: present}

    - name: Stop the daemon
      command: systemctl stop firewalld

    - name: Offline
      firewalld: {zone: dmz, permanent: true, service: ssh, offline: true, state: disabled}
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['msg']) | items2dict }}"

    - name: Offline (again)
      firewalld: {zone: dmz, permanent: true, service: ssh, offline: true, state: disabled}

    - name: No daemon to change
      firewalld: {zone: dmz, port: 84/tcp, state: enabled}
      ignore_errors: true

    - name: Look at the host
      shell: |
        grep -v "<forward/>" /etc/firewalld/zones/dmz.xml
        apt-get -qq purge -y firewalld >/dev/null; rm -rf /etc/firewalld
      register: seen
      changed_when: false
    - debug: {var: seen.stdout_lines}
