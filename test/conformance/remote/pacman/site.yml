- hosts: node1
  gather_facts: false
  tasks:
    - name: Start clean
      shell: |
        apt-get -qqy --no-install-recommends install pacman-package-manager makepkg libarchive-tools
        rm -rf /srv/pacman /var/lib/pacman/* /var/cache/pacman/pkg/*; mkdir -p /srv/pacman /var/lib/pacman
      changed_when: false

    - name: Build a repository
      script: build-repo.sh /srv/pacman

    - name: Fetch the lists
      pacman: {update_cache: true}
      register: r
    - debug:
        msg: "{{ [r.cache_updated] }}"

    - name: Fetch the lists (again)
      pacman: {update_cache: true}

    - name: From a file (check mode)
      pacman: {name: /srv/pacman/gizmo-1.0-1-any.pkg.tar.gz}
      check_mode: true

    - name: From a file
      pacman: {name: /srv/pacman/gizmo-1.0-1-any.pkg.tar.gz}
      register: r
    - debug:
        msg: "{{ [r.packages] }}"

    - name: From a file (again)
      pacman: {name: /srv/pacman/gizmo-1.0-1-any.pkg.tar.gz}

    - name: present does not upgrade
      pacman: {name: gizmo}

    - name: latest does (check mode)
      pacman: {name: gizmo, state: latest}
      check_mode: true

    - name: latest does
      pacman: {name: gizmo, state: latest}
      register: r
    - debug:
        msg: "{{ [r.packages] }}"

    - name: latest does (again)
      pacman: {name: gizmo, state: latest}

    - name: With a dependency
      pacman: {name: gizmo-app}
      register: r
    - debug:
        msg: "{{ [r.packages] }}"

    - name: With a dependency (again)
      pacman: {name: gizmo-app}

    - name: A group
      pacman: {name: tools}
      register: r
    - debug:
        msg: "{{ [r.packages] }}"

    - name: A group (again)
      pacman: {name: tools}

    - name: A reason
      pacman: {name: tool-a, reason: dependency, reason_for: all}

    - name: A reason (again)
      pacman: {name: tool-a, reason: dependency, reason_for: all}

    - name: No such package
      pacman: {name: nothing}
      ignore_errors: true

    - name: No such package, absent
      pacman: {name: nothing, state: absent}

    - name: Nothing to upgrade
      pacman: {upgrade: true}

    - name: Facts
      package_facts: {manager: pacman}
      register: r
    - debug:
        msg: "{{ [r.ansible_facts.packages['gizmo-lib']] }}"

    - name: Look at the host
      shell: |
        pacman -Q; pacman -Qdq
      register: seen
      changed_when: false
    - debug: {var: seen.stdout_lines}

    - name: A package that another needs
      pacman: {name: gizmo-lib, state: absent}
      ignore_errors: true

    - name: Remove (check mode)
      pacman: {name: [gizmo, tools], state: absent}
      check_mode: true

    - name: Remove
      pacman: {name: [gizmo, tools], state: absent}
      register: r
    - debug:
        msg: "{{ [r.packages|sort] }}"

    - name: Remove (again)
      pacman: {name: [gizmo, tools], state: absent}

    - name: Look at the host
      shell: |
        pacman -Q
      register: seen
      changed_when: false
    - debug: {var: seen.stdout_lines}

    - name: Tidy up
      shell: |
        apt-get -qqy purge --autoremove pacman-package-manager makepkg libarchive-tools; rm -rf /var/lib/pacman
      changed_when: false
