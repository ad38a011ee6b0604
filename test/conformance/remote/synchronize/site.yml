- hosts: node1
  gather_facts: false
  vars:
    top: /srv/synchronize
  tasks:
    - name: Start clean
      shell: rm -rf /srv/synchronize && mkdir -m 755 /srv/synchronize
    - name: Install rsync
      apt: {name: rsync, update_cache: true}
      changed_when: false

    - name: Check mode copies nothing
      ansible.posix.synchronize: {src: site/, dest: "{{ top }}/dry"}
      check_mode: true

    - name: Push a folder's contents twice
      ansible.posix.synchronize: {src: site/, dest: "{{ top }}/inside"}
      loop: [1, 2]
      register: pushed
    - debug: {msg: "{{ pushed.results | map(attribute='stdout_lines') }}"}

    - name: Push the folder itself, without its links
      ansible.posix.synchronize: {src: site, dest: "{{ top }}/whole", links: false}

    - name: Add files of the host's own
      shell: cd {{ top }}/inside && touch extra quoted.keep 'two words' spaced

    - name: Delete what is not excluded, with options that are split as a command line is
      ansible.posix.synchronize:
        src: site/
        dest: "{{ top }}/inside"
        delete: true
        rsync_opts: ["--exclude='*.keep'", '--exclude="two words"', --exclude spaced, ""]
      register: deleted
    - debug: {var: deleted.stdout_lines}

    - name: Push as root through sudo
      ansible.posix.synchronize: {src: site/a.txt, dest: "{{ top }}/by-sudo", archive: false}
      become: true
      vars: {ansible_user: deploy}

    - name: Without sudo that is refused
      ansible.posix.synchronize: {src: site/a.txt, dest: "{{ top }}/refused"}
      vars: {ansible_user: deploy}
      register: refused
      ignore_errors: true
    - debug: {msg: "{{ refused.rc }} {{ 'Permission denied' in refused.msg }}"}

    - name: Both ends on the host
      ansible.posix.synchronize: {src: "{{ top }}/inside/sub/", dest: "{{ top }}/local"}
      delegate_to: "{{ inventory_hostname }}"

    - name: Pull
      ansible.posix.synchronize: {mode: pull, src: "{{ top }}/whole/site/", dest: pulled/, rsync_opts: [--exclude=cache]}

    - shell: find . -mindepth 1 -printf '%p %y %m %u\n' | sort
      args: {chdir: "{{ top }}"}
      register: listing
    - debug: {var: listing.stdout_lines}
