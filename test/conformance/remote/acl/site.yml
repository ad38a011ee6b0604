- hosts: node1
  gather_facts: false
  tasks:
    - name: Start clean
      shell: |
        rm -rf /srv/acl && mkdir -m 755 /srv/acl && cd /srv/acl
        command -v setfacl || apt-get -qq install -y acl
        mkdir dir && touch file dir/inner

    - name: Each request twice
      ansible.posix.acl: "{{ item.0 }}"
      loop: "{{ requests | product([1, 2]) }}"
      loop_control: {label: "{{ item.1 }}"}
      register: r
      vars:
        requests:
          - {path: /srv/acl/file, etype: user, entity: deploy, permissions: rw, state: present}
          - {path: /srv/acl/file, entry: 'g:deploy:r', state: present}
          - {path: /srv/acl/dir, entry: 'default:user:deploy:rwx', state: present}
          - {path: /srv/acl/dir, etype: user, entity: asker, permissions: rX, recursive: true, state: present}
          - {path: /srv/acl/file, etype: user, entity: deploy, state: absent}
          - {path: /srv/acl/dir, default: true}
    - debug:
        msg: "{{ r.results | map(attribute='msg') | zip(r.results | map(attribute='acl') | map('join', ' ')) | map('join', ': ') }}"

    - name: An edit keeps the list
      lineinfile: {path: /srv/acl/file, line: x}
    - acl: {path: /srv/acl/file}
      register: r
    - debug: {var: r.acl}

    - name: A missing file
      acl: {path: /srv/acl/gone}
      ignore_errors: true
      register: r
    - debug: {var: r.msg}
