- hosts: node1
  gather_facts: false
  tasks:
    - name: Start clean
      shell: |
        rm -rf /srv/service-kinds /etc/rc?.d/???oldie && mkdir -m 755 /srv/service-kinds && cd /etc/systemd/system
        rm -f kind-* /run/systemd/system/*/kind-* */kind-*
        printf '[Service]\nExecStart=/bin/sleep infinity\n' | tee kind-static.service kind-indirect.service >kind-plain.service
        printf '[Install]\nAlso=kind-plain.service\n' >>kind-indirect.service
        printf '[Install]\nWantedBy=multi-user.target\n' >>kind-plain.service
        printf '[Service]\nType=nothing\n' >kind-bad.service; systemctl daemon-reload; systemctl enable --runtime kind-plain
      changed_when: false

    - name: Enabled only until the next boot
      systemd: {name: kind-plain, enabled: true}
      register: r
    - debug:
        msg: "{{ [r.enabled] }}"

    - name: Enabled only until the next boot (again)
      systemd: {name: kind-plain, enabled: true}

    - name: A static unit counts as enabled
      systemd: {name: kind-static, enabled: true}

    - name: A static unit cannot be disabled
      systemd: {name: kind-static, enabled: false}

    - name: A static unit cannot be disabled (again)
      systemd: {name: kind-static, enabled: false}

    - name: An indirect unit
      systemd: {name: kind-indirect, enabled: true}

    - name: An indirect unit (again)
      systemd: {name: kind-indirect, enabled: true}

    - name: An indirect unit counts as disabled
      systemd: {name: kind-indirect, enabled: false}

    - name: A unit that does not load
      systemd: {name: kind-bad, state: started}
      ignore_errors: true
      register: r
    - debug:
        msg: "{{ [r.msg, r.changed] }}"

    - name: An unknown unit
      service: {name: kind-none, enabled: true}
      ignore_errors: true
      register: r
    - debug:
        msg: "{{ [r.msg] }}"

    - name: A pattern
      systemd: {name: 'kind-*', state: started}
      ignore_errors: true
      register: r
    - debug:
        msg: "{{ [r.msg] }}"

    - name: The options of systemd through service
      service: {name: kind-plain, state: stopped, daemon_reload: true, sleep: 3}

    - name: Drop the units
      shell: |
        cd /etc/systemd/system; rm -f kind-* /run/systemd/system/*/kind-* */kind-*; systemctl daemon-reload
      changed_when: false

    - name: Install a script
      copy: {src: oldie, dest: /etc/init.d/oldie, mode: '0755'}

    - name: Start and enable it (check mode)
      sysvinit: {name: oldie, pattern: sleep 98765, state: started, enabled: true, arguments: a b}
      check_mode: true

    - name: Start and enable it
      sysvinit: {name: oldie, pattern: sleep 98765, state: started, enabled: true, arguments: a b}
      register: r
    - debug:
        msg: "{{ [r.status.started, r.status.enabled.changed] }}"

    - name: Start and enable it (again)
      sysvinit: {name: oldie, pattern: sleep 98765, state: started, enabled: true, arguments: a b}

    - name: Restart it
      sysvinit: {name: oldie, pattern: sleep 98765, state: restarted, sleep: 0}

    - name: Reload it
      service: {name: oldie, pattern: sleep 98765, state: reloaded, use: sysvinit}

    - name: List it
      service_facts:
      register: r
    - debug:
        msg: "{{ [r.ansible_facts.services.oldie] }}"

    - name: Stop and disable it
      sysvinit: {name: oldie, pattern: sleep 98765, state: stopped, enabled: false}

    - name: Stop and disable it (again)
      sysvinit: {name: oldie, pattern: sleep 98765, state: stopped, enabled: false}

    - name: An unknown script
      sysvinit: {name: kind-none, state: started}
      ignore_errors: true
      register: r
    - debug:
        msg: "{{ [r.msg] }}"

    - name: Look at the host
      shell: |
        cat /srv/service-kinds/log; ls /etc/rc2.d | grep oldie | cut -c1; rm /etc/init.d/oldie /etc/rc?.d/???oldie; systemctl daemon-reload
      register: seen
      changed_when: false
    - debug: {var: seen.stdout_lines}
