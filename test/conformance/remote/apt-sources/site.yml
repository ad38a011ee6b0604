- hosts: node1
  gather_facts: false
  vars: {one: 887E3F0558414541AFDF383518588F6F339F2F5E, two: B7D6676A494F377ECD51F5AF8F8E3BA7878C6A9C, ring: /etc/apt/trusted.gpg.d/test.gpg}
  tasks:
    - name: Start clean
      shell: |
        apt-get -qqy install gnupg python3-debian
        cd /etc/apt; rm -f trusted.gpg* 2>/dev/null; rm -f trusted.gpg.d/test.gpg* sources.list.d/* keyrings/test-*
        printf '# ours\n# deb http://example.invalid/off stable main\ndeb http://example.invalid/on stable main # why\n' >sources.list.d/mixed.list
      changed_when: false

    - name: Copy a key
      copy: {src: two.asc, dest: /tmp/two.asc, mode: '0644'}

    - name: Add a key (check mode)
      apt_key: {data: "{{ lookup('file', 'one.asc') }}"}
      check_mode: true

    - name: Add a key
      apt_key: {data: "{{ lookup('file', 'one.asc') }}"}
      register: r
    - debug:
        msg: "{{ [r.id, r.short_id, r.fp, r.key_id] }}"

    - name: Add a key (again)
      apt_key: {data: "{{ lookup('file', 'one.asc') }}"}

    - name: Add a key to a ring
      apt_key: {file: /tmp/two.asc, keyring: '{{ ring }}'}
      register: r
    - debug:
        msg: "{{ [r.before, r.after] }}"

    - name: Add a key to a ring (again)
      apt_key: {file: /tmp/two.asc, keyring: '{{ ring }}'}

    - name: It is known by its id
      apt_key: {id: '0x{{ two[-8:] | lower }}', url: 'file:///nowhere'}
      register: r
    - debug:
        msg: "{{ [r.id, r.short_id, r.fp, r.key_id] }}"

    - name: Not the key that was asked for
      apt_key: {id: 0123456789ABCDEF, file: /tmp/two.asc, keyring: '{{ ring }}'}
      ignore_errors: true

    - name: A bad id
      apt_key: {id: xyz, state: absent}
      ignore_errors: true
      register: r
    - debug:
        msg: "{{ [r.msg] }}"

    - name: Look at the host
      shell: |
        apt-key adv --list-keys --with-colons 2>/dev/null | grep -o 'Test key [a-z]*' | sort
      register: seen
      changed_when: false
    - debug: {var: seen.stdout_lines}

    - name: Remove a key (check mode)
      apt_key: {id: '{{ one }}', state: absent}
      check_mode: true

    - name: Remove a key
      apt_key: {id: '{{ one }}', state: absent}

    - name: Remove a key (again)
      apt_key: {id: '{{ one }}', state: absent}

    - name: Remove a key from whichever ring has it
      apt_key: {id: '{{ two }}', state: absent}

    - name: Remove a key from whichever ring has it (again)
      apt_key: {id: '{{ two }}', state: absent}

    - name: Look at the host
      shell: |
        apt-key adv --list-keys --with-colons 2>/dev/null | grep -c 'Test key' || true
      register: seen
      changed_when: false
    - debug: {var: seen.stdout_lines}

    - name: A source that is there
      apt_repository: {repo: 'deb  http://example.invalid/on stable   main', update_cache: false}

    - name: A source that is commented out
      apt_repository: {repo: 'deb http://example.invalid/off stable main', update_cache: false}

    - name: A source that is commented out (again)
      apt_repository: {repo: 'deb http://example.invalid/off stable main', update_cache: false}

    - name: A file named after the source
      apt_repository: {repo: 'deb [arch=amd64] https://u:p@example.invalid/a.b/c stable main', update_cache: false, mode: '0600'}
      diff: true
      register: r
    - debug:
        msg: "{{ [r.sources_added, r.sources_removed] }}"

    - name: A file named after the source (again)
      apt_repository: {repo: 'deb [arch=amd64] https://u:p@example.invalid/a.b/c stable main', update_cache: false, mode: '0600'}

    - name: Remove one source of two
      apt_repository: {repo: 'deb http://example.invalid/off stable main', state: absent, update_cache: false}

    - name: Remove one source of two (again)
      apt_repository: {repo: 'deb http://example.invalid/off stable main', state: absent, update_cache: false}

    - name: A source that cannot be fetched is taken back
      apt_repository: {repo: 'deb file:/nowhere ./', filename: broken, update_cache_retries: 1}
      ignore_errors: true

    - name: Look at the host
      shell: |
        cd /etc/apt/sources.list.d; stat -c '%n %a' *; cat *; rm *
      register: seen
      changed_when: false
    - debug: {var: seen.stdout_lines}

    - name: A deb822 source (check mode)
      deb822_repository: {name: Test_Repo 1, uris: 'http://example.invalid/a', suites: [stable], components: [main, extra], enabled: false, check_valid_until: true, date_max_future: 5, signed_by: "{{ lookup('file', 'one.asc') }}"}
      check_mode: true

    - name: A deb822 source
      deb822_repository: {name: Test_Repo 1, uris: 'http://example.invalid/a', suites: [stable], components: [main, extra], enabled: false, check_valid_until: true, date_max_future: 5, signed_by: "{{ lookup('file', 'one.asc') }}"}
      register: r
    - debug:
        msg: "{{ [r.dest, r.key_filename] }}"

    - name: A deb822 source (again)
      deb822_repository: {name: Test_Repo 1, uris: 'http://example.invalid/a', suites: [stable], components: [main, extra], enabled: false, check_valid_until: true, date_max_future: 5, signed_by: "{{ lookup('file', 'one.asc') }}"}

    - name: Look at the host
      shell: |
        cd /etc/apt/sources.list.d; stat -c '%n %a' *; cat * | grep -v '^ *[A-Za-z0-9+/=]*$'
      register: seen
      changed_when: false
    - debug: {var: seen.stdout_lines}

    - name: A key from a URL
      deb822_repository: {name: Test_Repo 1, types: [deb, deb-src], uris: 'http://example.invalid/a', suites: ./, signed_by: 'file:///tmp/two.asc'}
      register: r
    - debug:
        msg: "{{ [r.repo, r.key_filename] }}"

    - name: A key from a URL (again)
      deb822_repository: {name: Test_Repo 1, types: [deb, deb-src], uris: 'http://example.invalid/a', suites: ./, signed_by: 'file:///tmp/two.asc'}

    - name: Remove the source and its key (check mode)
      deb822_repository: {name: Test_Repo 1, state: absent}
      check_mode: true

    - name: Remove the source and its key
      deb822_repository: {name: Test_Repo 1, state: absent}

    - name: Remove the source and its key (again)
      deb822_repository: {name: Test_Repo 1, state: absent}

    - name: Look at the host
      shell: |
        ls /etc/apt/sources.list.d /etc/apt/keyrings; rm -f /tmp/two.asc /etc/apt/trusted.gpg /etc/apt/trusted.gpg~ {{ ring }}*
      register: seen
      changed_when: false
    - debug: {var: seen.stdout_lines}

    - name: Tidy up
      shell: |
        apt-get -qqy purge --autoremove gnupg python3-debian; apt-get -qq update
      changed_when: false
