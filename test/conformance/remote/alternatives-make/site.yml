# alternatives and make change only what is out of date.
- hosts: node2
  gather_facts: false
  tasks:
    - name: Start clean
      shell: |
        DEBIAN_FRONTEND=noninteractive apt-get -qq install -y make
        rm -rf /srv/alt && mkdir /srv/alt && cd /srv/alt
        update-alternatives --remove-all pager1; touch a b m
        printf 'all:\n\techo $(A) > all\n' > Makefile
      changed_when: false

    - name: No link yet
      alternatives: {name: pager1, path: /srv/alt/a}
      ignore_errors: true
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['msg']) | items2dict }}"

    - name: Install and select (check mode)
      alternatives:
        name: pager1
        path: /srv/alt/a
        link: /srv/alt/pager
        subcommands: [{name: pager1-man, link: /srv/alt/man, path: /srv/alt/m}]
      check_mode: true

    - name: Install and select
      alternatives:
        name: pager1
        path: /srv/alt/a
        link: /srv/alt/pager
        subcommands: [{name: pager1-man, link: /srv/alt/man, path: /srv/alt/m}]
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['msg']) | items2dict }}"

    - name: Install and select (again)
      alternatives:
        name: pager1
        path: /srv/alt/a
        link: /srv/alt/pager
        subcommands: [{name: pager1-man, link: /srv/alt/man, path: /srv/alt/m}]

    - name: Offer another
      alternatives: {name: pager1, path: /srv/alt/b, priority: 70, state: present}

    - name: Offer another (again)
      alternatives: {name: pager1, path: /srv/alt/b, priority: 70, state: present}

    - name: Go by priority (check mode)
      alternatives: {name: pager1, path: /srv/alt/b, state: auto}
      check_mode: true

    - name: Go by priority
      alternatives: {name: pager1, path: /srv/alt/b, state: auto}
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['msg']) | items2dict }}"

    - name: Go by priority (again)
      alternatives: {name: pager1, path: /srv/alt/b, state: auto}

    - name: Withdraw it (check mode)
      alternatives: {name: pager1, path: /srv/alt/b, state: absent}
      check_mode: true

    - name: Withdraw it
      alternatives: {name: pager1, path: /srv/alt/b, state: absent}

    - name: Withdraw it (again)
      alternatives: {name: pager1, path: /srv/alt/b, state: absent}

    - name: Build (check mode)
      make: {chdir: /srv/alt, params: {A: two words}}
      check_mode: true

    - name: Build
      make: {chdir: /srv/alt, params: {A: two words}}
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['stdout']) | items2dict }}"

    - name: Build (again)
      make: {chdir: /srv/alt, params: {A: two words}}

    - name: No such target
      make: {chdir: /srv/alt, target: none}
      ignore_errors: true
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['rc']) | items2dict }}"

    - name: Look at the host
      shell: |
        cd /srv/alt; cat all; readlink -f pager man
        update-alternatives --remove-all pager1
      register: seen
      changed_when: false
    - debug: {var: seen.stdout_lines}
