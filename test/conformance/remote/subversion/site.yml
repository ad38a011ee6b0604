# subversion follows a repository and guards local changes.
- hosts: node2
  gather_facts: false
  tasks:
    - name: Start clean
      shell: |
        DEBIAN_FRONTEND=noninteractive apt-get -qq install -y subversion
        rm -rf /srv/svn && mkdir /srv/svn && cd /srv/svn
        svnadmin create repo; mkdir src; echo one > src/f; svn import -m one src file:///srv/svn/repo
        svn mkdir -m two file:///srv/svn/repo/d
      changed_when: false

    - name: Check out (check mode)
      subversion: {repo: 'file:///srv/svn/repo', dest: /srv/svn/work, revision: '1'}
      check_mode: true

    - name: Check out
      subversion: {repo: 'file:///srv/svn/repo', dest: /srv/svn/work, revision: '1'}
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['before', 'after']) | items2dict }}"

    - name: Check out (again)
      subversion: {repo: 'file:///srv/svn/repo', dest: /srv/svn/work, revision: '1'}

    - name: Update (check mode)
      subversion: {repo: 'file:///srv/svn/repo', dest: /srv/svn/work}
      check_mode: true

    - name: Update
      subversion: {repo: 'file:///srv/svn/repo', dest: /srv/svn/work}
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['before', 'after']) | items2dict }}"

    - name: Update (again)
      subversion: {repo: 'file:///srv/svn/repo', dest: /srv/svn/work}

    - name: Edit a file
      shell: echo edited > /srv/svn/work/f

    - name: Local changes
      subversion: {repo: 'file:///srv/svn/repo', dest: /srv/svn/work}
      ignore_errors: true
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['msg']) | items2dict }}"

    - name: Discard them
      subversion: {repo: 'file:///srv/svn/repo', dest: /srv/svn/work, force: true}

    - name: Discard them (again)
      subversion: {repo: 'file:///srv/svn/repo', dest: /srv/svn/work, force: true}

    - name: Not a working copy
      subversion: {repo: 'file:///srv/svn/repo', dest: /srv/svn/src}
      ignore_errors: true
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['msg']) | items2dict }}"

    - name: Check out over it
      subversion: {repo: 'file:///srv/svn/repo', dest: /srv/svn/src, in_place: true}

    - name: Check out over it (again)
      subversion: {repo: 'file:///srv/svn/repo', dest: /srv/svn/src, in_place: true}

    - name: Export
      subversion: {repo: 'file:///srv/svn/repo', dest: /srv/svn/out, export: true}

    - name: Look at the host
      shell: |
        cd /srv/svn; cat work/f; ls -A out src
      register: seen
      changed_when: false
    - debug: {var: seen.stdout_lines}
