- hosts: node1
  gather_facts: false
  tasks:
    - name: Start clean
      shell: |
        dpkg --purge gizmo gizmo-app gizmo-lib; rm -rf /srv/apt-specs /usr/sbin/policy-rc.d && mkdir -m 755 /srv/apt-specs
      changed_when: false

    - name: Build a repository
      script: build-repo.sh /srv/apt-specs

    - name: Only upgrade what is there
      apt: {name: gizmo, state: latest, only_upgrade: true}

    - name: A version that does not exist
      apt: {name: gizmo=3.0}
      ignore_errors: true
      register: r
    - debug:
        msg: "{{ [r.msg] }}"

    - name: A name that does not exist
      apt: {name: gizmo.app}
      ignore_errors: true
      register: r
    - debug:
        msg: "{{ [r.msg] }}"

    - name: A wildcard that matches nothing
      apt: {name: 'no-gizmo*'}
      ignore_errors: true
      register: r
    - debug:
        msg: "{{ [r.msg] }}"

    - name: Two versions
      apt: {name: gizmo=1=2}
      ignore_errors: true
      register: r
    - debug:
        msg: "{{ [r.msg] }}"

    - name: A release candidate
      apt: {name: gizmo=1.0~rc1}
      diff: true
      register: r
      no_log: true # the diff's last line counts the host's other upgrades
    - debug: {msg: "{{ r.diff.prepared.splitlines()[:2] }}"}

    - name: A release candidate (again)
      apt: {name: gizmo=1.0~rc1}

    - name: At least what is there
      apt: {name: gizmo>=0.9}

    - name: A wildcard version (check mode)
      apt: {name: 'gizmo=1.*'}
      check_mode: true

    - name: A wildcard version
      apt: {name: 'gizmo=1.*'}

    - name: A wildcard version (again)
      apt: {name: 'gizmo=1.*'}

    - name: Look at the host
      shell: |
        dpkg-query -Wf '${Package} ${Version} ${db:Status-Status}\n' 'gizmo*' | grep -v not-installed
      register: seen
      changed_when: false
    - debug: {var: seen.stdout_lines}

    - name: At least more than is there
      apt: {name: gizmo>=1.3}

    - name: At least more than is there (again)
      apt: {name: gizmo>=1.3}

    - name: Downgrade
      apt: {name: gizmo=1.0, allow_downgrade: true, policy_rc_d: 101}

    - name: Downgrade (again)
      apt: {name: gizmo=1.0, allow_downgrade: true, policy_rc_d: 101}

    - name: Look at the host
      shell: |
        dpkg-query -Wf '${Package} ${Version} ${db:Status-Status}\n' 'gizmo*' | grep -v not-installed; cat /srv/apt-specs/policy; ls /usr/sbin | grep -c policy-rc || true
      register: seen
      changed_when: false
    - debug: {var: seen.stdout_lines}

    - name: Remove another version
      apt: {name: gizmo=2.0, state: absent}

    - name: Upgrade everything (check mode)
      apt: {upgrade: dist}
      check_mode: true

    - name: Upgrade everything
      apt: {upgrade: dist}

    - name: Upgrade everything (again)
      apt: {upgrade: dist}

    - name: An older file
      apt: {deb: /srv/apt-specs/gizmo_1.0.deb}
      ignore_errors: true
      register: r
    - debug:
        msg: "{{ [r.msg] }}"

    - name: Remove and keep the settings
      apt: {name: gizmo, state: absent}
      diff: true
      register: r
      no_log: true # the diff's last line counts the host's other upgrades
    - debug: {msg: "{{ r.diff.prepared.splitlines()[:2] }}"}

    - name: Remove and keep the settings (again)
      apt: {name: gizmo, state: absent}

    - name: Look at the host
      shell: |
        dpkg-query -Wf '${Package} ${Version} ${db:Status-Status}\n' 'gizmo*' | grep -v not-installed
      register: seen
      changed_when: false
    - debug: {var: seen.stdout_lines}

    - name: Purge the settings
      apt: {name: gizmo, state: absent, purge: true}

    - name: Purge the settings (again)
      apt: {name: gizmo, state: absent, purge: true}

    - name: With a dependency
      apt: {name: gizmo-app}

    - name: Look at the host
      shell: |
        apt-mark showauto 'gizmo*'
      register: seen
      changed_when: false
    - debug: {var: seen.stdout_lines}

    - name: Remove the dependant
      apt: {name: gizmo-app, state: absent, purge: true}

    - name: Remove what nothing needs (check mode)
      apt: {autoremove: true, purge: true}
      check_mode: true

    - name: Remove what nothing needs
      apt: {autoremove: true, purge: true}

    - name: Remove what nothing needs (again)
      apt: {autoremove: true, purge: true}

    - name: A virtual package
      apt: {name: gizmo-api}

    - name: A virtual package (again)
      apt: {name: gizmo-api}

    - name: Mark it as a dependency
      shell: |
        apt-mark auto gizmo-lib
      changed_when: false

    - name: Asking for it marks it as wanted
      apt: {name: gizmo-lib}

    - name: Look at the host
      shell: |
        apt-mark showauto 'gizmo*'; dpkg-query -Wf '${Package} ${Version} ${db:Status-Status}\n' 'gizmo*' | grep -v not-installed
      register: seen
      changed_when: false
    - debug: {var: seen.stdout_lines}

    - name: A wildcard name
      apt: {name: 'gizmo-*'}

    - name: A wildcard name (again)
      apt: {name: 'gizmo-*'}

    - name: Remove by wildcard
      apt: {name: 'gizmo*', state: absent, purge: true}

    - name: Remove by wildcard (again)
      apt: {name: 'gizmo*', state: absent, purge: true}

    - name: A file with a dependency (check mode)
      apt: {deb: /srv/apt-specs/gizmo-app_1.0.deb}
      check_mode: true

    - name: A file with a dependency
      apt: {deb: /srv/apt-specs/gizmo-app_1.0.deb}

    - name: A file with a dependency (again)
      apt: {deb: /srv/apt-specs/gizmo-app_1.0.deb}

    - name: Look at the host
      shell: |
        dpkg-query -Wf '${Package} ${Version} ${db:Status-Status}\n' 'gizmo*' | grep -v not-installed
      register: seen
      changed_when: false
    - debug: {var: seen.stdout_lines}

    - name: Empty the cache
      apt: {clean: true}

    - name: No packages
      package: {name: [], state: present}

    - name: Tidy up
      shell: |
        dpkg --purge gizmo-app gizmo-lib; rm /etc/apt/sources.list.d/gizmos.list; apt-get -qq update
      changed_when: false
