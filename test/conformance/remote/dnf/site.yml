# Debian packages dnf, which then manages an rpm database of its own.
- hosts: node1
  gather_facts: false
  module_defaults:
    dnf: {releasever: '12', use_backend: dnf4}
  tasks:
    - name: Start clean
      shell: |
        apt-get -qqy --no-install-recommends install dnf rpm createrepo-c gnupg
        rm -rf /srv/dnf /root/.rpmdb /var/lib/rpm /var/cache/dnf /var/lib/dnf /etc/yum.repos.d
        mkdir -p /srv/dnf /etc/yum.repos.d; echo '%_dbpath /var/lib/rpm' >/root/.rpmmacros; rpm --initdb
      changed_when: false

    - name: Build a repository
      script: build-repo.sh /srv/dnf

    - name: Add it (check mode)
      yum_repository: {name: gizmos, description: Some gizmos, baseurl: 'file:///srv/dnf', gpgcheck: false, priority: 5}
      check_mode: true

    - name: Add it
      yum_repository: {name: gizmos, description: Some gizmos, baseurl: 'file:///srv/dnf', gpgcheck: false, priority: 5}
      diff: true
      register: r
    - debug:
        msg: "{{ [r.repo, r.state] }}"

    - name: Add it (again)
      yum_repository: {name: gizmos, description: Some gizmos, baseurl: 'file:///srv/dnf', gpgcheck: false, priority: 5}

    - name: Another in the same file
      yum_repository: {name: more, file: gizmos, description: More, baseurl: ['http://a.invalid', 'http://b.invalid'], exclude: [a, b], enabled: false, validate_certs: false, mode: '0600'}

    - name: Another in the same file (again)
      yum_repository: {name: more, file: gizmos, description: More, baseurl: ['http://a.invalid', 'http://b.invalid'], exclude: [a, b], enabled: false, validate_certs: false, mode: '0600'}

    - name: No description
      yum_repository: {name: bad, baseurl: 'http://a.invalid'}
      ignore_errors: true

    - name: Look at the host
      shell: |
        cd /etc/yum.repos.d; stat -c '%n %a' *; cat *
      register: seen
      changed_when: false
    - debug: {var: seen.stdout_lines}

    - name: Remove one
      yum_repository: {name: more, file: gizmos, state: absent}

    - name: Remove one (again)
      yum_repository: {name: more, file: gizmos, state: absent}

    - name: Copy a key
      copy: {src: one.asc, dest: /srv/dnf/one.asc}

    - name: The wrong fingerprint
      rpm_key: {key: /srv/dnf/one.asc, fingerprint: 00 11}
      ignore_errors: true

    - name: Import it (check mode)
      rpm_key: {key: /srv/dnf/one.asc, fingerprint: 887E3F0558414541AFDF383518588F6F339F2F5E}
      check_mode: true

    - name: Import it
      rpm_key: {key: /srv/dnf/one.asc, fingerprint: 887E3F0558414541AFDF383518588F6F339F2F5E}

    - name: Import it (again)
      rpm_key: {key: /srv/dnf/one.asc, fingerprint: 887E3F0558414541AFDF383518588F6F339F2F5E}

    - name: Remove it by id (check mode)
      rpm_key: {key: 18588F6F339F2F5E, state: absent}
      check_mode: true

    - name: Remove it by id
      rpm_key: {key: 18588F6F339F2F5E, state: absent}

    - name: Remove it by id (again)
      rpm_key: {key: 18588F6F339F2F5E, state: absent}

    - name: A version (check mode)
      dnf: {name: gizmo-1.0}
      check_mode: true

    - name: A version
      dnf: {name: gizmo-1.0}
      register: r
    - debug:
        msg: "{{ [r.results, r.rc] }}"

    - name: A version (again)
      dnf: {name: gizmo-1.0}

    - name: present does not upgrade
      dnf: {name: gizmo}
      register: r
    - debug:
        msg: "{{ [r.results, r.msg] }}"

    - name: latest does (check mode)
      dnf: {name: gizmo, state: latest}
      check_mode: true

    - name: latest does
      dnf: {name: gizmo, state: latest}
      register: r
    - debug:
        msg: "{{ [r.results|sort] }}"

    - name: latest does (again)
      dnf: {name: gizmo, state: latest}

    - name: No downgrade unless allowed
      dnf: {name: gizmo-1.0}

    - name: Downgrade
      dnf: {name: gizmo-1.0, allow_downgrade: true}

    - name: Downgrade (again)
      dnf: {name: gizmo-1.0, allow_downgrade: true}

    - name: At least a version
      dnf: {name: gizmo >= 1.2}

    - name: At least a version (again)
      dnf: {name: gizmo >= 1.2}

    - name: Only update what is there
      dnf: {name: gizmo-app, state: latest, update_only: true}

    - name: By what it provides
      dnf: {name: gizmo-api}

    - name: By what it provides (again)
      dnf: {name: gizmo-api}

    - name: From a file
      dnf: {name: /srv/dnf/noarch/gizmo-app-1.0-1.noarch.rpm, disable_gpg_check: true}

    - name: From a file (again)
      dnf: {name: /srv/dnf/noarch/gizmo-app-1.0-1.noarch.rpm, disable_gpg_check: true}

    - name: Everything is up to date
      dnf: {name: '*', state: latest}

    - name: No such package
      dnf: {name: nothing}
      ignore_errors: true
      register: r
    - debug:
        msg: "{{ [r.msg, r.failures, r.rc] }}"

    - name: No such package, absent
      dnf: {name: nothing, state: absent}

    - name: List
      dnf: {list: gizmo-lib}
      register: r
    - debug:
        msg: "{{ [r.results] }}"

    - name: Facts
      package_facts: {manager: rpm}
      register: r
    - debug:
        msg: "{{ [r.ansible_facts.packages.gizmo] }}"

    - name: Look at the host
      shell: |
        rpm -qa 'gizmo*' | sort
      register: seen
      changed_when: false
    - debug: {var: seen.stdout_lines}

    - name: Remove by wildcard (check mode)
      dnf: {name: 'gizmo*', state: absent}
      check_mode: true

    - name: Remove by wildcard
      dnf: {name: 'gizmo*', state: absent}
      register: r
    - debug:
        msg: "{{ [r.results|sort] }}"

    - name: Remove by wildcard (again)
      dnf: {name: 'gizmo*', state: absent}

    - name: Remove the file with its last repository
      yum_repository: {name: gizmos, state: absent}

    - name: Look at the host
      shell: |
        ls /etc/yum.repos.d; rpm -qa 'gizmo*' | sort
      register: seen
      changed_when: false
    - debug: {var: seen.stdout_lines}

    - name: Tidy up
      shell: |
        apt-get -qqy purge --autoremove dnf rpm createrepo-c gnupg; rm -rf /root/.rpmmacros /var/lib/rpm /etc/yum.repos.d
      changed_when: false
