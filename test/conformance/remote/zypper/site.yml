# Debian packages zypper, which then manages an rpm database of its own.
- hosts: node1
  gather_facts: false
  tasks:
    - name: Start clean
      shell: |
        apt-get -qqy --no-install-recommends install rpm createrepo-c zypper
        rm -rf /srv/zypper /root/.rpmdb /var/lib/rpm /var/cache/zypp /etc/zypp/repos.d/*
        mkdir -p /srv/zypper; echo '%_dbpath /var/lib/rpm' >/root/.rpmmacros; rpm --initdb
      changed_when: false

    - name: Build a repository
      script: build-repo.sh /srv/zypper

    - name: Add it to zypper
      zypper_repository: {name: gizmos, repo: 'file:/srv/zypper', disable_gpg_check: true}

    - name: Add it to zypper (again)
      zypper_repository: {name: gizmos, repo: 'file:/srv/zypper', disable_gpg_check: true}

    - name: Change its priority
      zypper_repository: {name: gizmos, repo: 'file:/srv/zypper/', disable_gpg_check: true, priority: 5}

    - name: Change its priority (again)
      zypper_repository: {name: gizmos, repo: 'file:/srv/zypper/', disable_gpg_check: true, priority: 5}

    - name: A version (check mode)
      zypper: {name: gizmo=1.0}
      check_mode: true

    - name: A version
      zypper: {name: gizmo=1.0}

    - name: A version (again)
      zypper: {name: gizmo=1.0}

    - name: present does not upgrade
      zypper: {name: [gizmo, gizmo-app]}

    - name: present does not upgrade (again)
      zypper: {name: [gizmo, gizmo-app]}

    - name: Look at the host
      shell: |
        rpm -qa 'gizmo*' | sort
      register: seen
      changed_when: false
    - debug: {var: seen.stdout_lines}

    - name: latest does (check mode)
      zypper: {name: gizmo, state: latest}
      check_mode: true

    - name: latest does
      zypper: {name: gizmo, state: latest}

    - name: latest does (again)
      zypper: {name: gizmo, state: latest}

    - name: No such package
      zypper: {name: nothing}
      ignore_errors: true

    - name: Look at the host
      shell: |
        rpm -qa 'gizmo*' | sort
      register: seen
      changed_when: false
    - debug: {var: seen.stdout_lines}

    - name: Remove (check mode)
      zypper: {name: [gizmo-lib, nothing], state: absent}
      check_mode: true

    - name: Remove
      zypper: {name: [gizmo-lib, nothing], state: absent}

    - name: Remove (again)
      zypper: {name: [gizmo-lib, nothing], state: absent}

    - name: Remove it from zypper
      zypper_repository: {name: gizmos, state: absent}

    - name: Remove it from zypper (again)
      zypper_repository: {name: gizmos, state: absent}

    - name: Look at the host
      shell: |
        ls /etc/zypp/repos.d; rpm -qa 'gizmo*' | sort
      register: seen
      changed_when: false
    - debug: {var: seen.stdout_lines}

    - name: Tidy up
      shell: |
        apt-get -qqy purge --autoremove rpm createrepo-c zypper; rm -rf /root/.rpmmacros /var/lib/rpm
      changed_when: false
