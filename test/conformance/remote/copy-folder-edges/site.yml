- hosts: node1
  gather_facts: false
  vars:
    top: /srv/copy-folder-edges
  tasks:
    - name: Start clean
      shell: |
        rm -rf {{ top }} && mkdir -m 755 {{ top }} && cd {{ top }}
        mkdir -p src/sub filled && echo new >src/a && echo b >src/sub/b && echo older >filled/a && echo mine >filled/own
        echo private >private && chmod 600 private && touch plain
        find . -exec touch -d @1000000000 {} +

    - name: A new folder keeps the source's times
      copy: {src: "{{ top }}/src/", dest: "{{ top }}/new", remote_src: true}

    - name: The owner reaches what was there, and nothing is validated or backed up
      copy: {src: "{{ top }}/src/", dest: "{{ top }}/filled", remote_src: true, owner: deploy, validate: /bin/false %s, backup: true}

    - name: A single file takes the source's mode and time
      copy: {src: "{{ top }}/private", dest: "{{ top }}/plain", remote_src: true}

    - name: A folder from the project shows no diff
      copy: {src: keys/, dest: "{{ top }}/keys"}
      diff: true

    - name: "error: a file is in the way, also in check mode"
      copy: {src: keys, dest: "{{ top }}/plain"}
      check_mode: true
      ignore_errors: true

    - name: A bad mode does not matter if nothing is to be done
      copy: {content: other, dest: "{{ top }}/plain", force: false, mode: rw}

    - name: List, marking what has the old time
      shell: find new filled keys plain ! -newermt @1000000001 -printf '%p %m %u old\n' -o -printf '%p %m %u\n' | sort
      args: {chdir: "{{ top }}"}
      register: listing
    - debug: {var: listing.stdout_lines}
