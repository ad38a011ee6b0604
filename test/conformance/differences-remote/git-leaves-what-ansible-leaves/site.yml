- hosts: node1
  gather_facts: false
  ignore_errors: true
  environment:
    GIT_AUTHOR_NAME: Lab
    GIT_AUTHOR_EMAIL: lab@example.invalid
    GIT_AUTHOR_DATE: "2020-01-01T00:00:00Z"
    GIT_COMMITTER_NAME: Lab
    GIT_COMMITTER_EMAIL: lab@example.invalid
    GIT_COMMITTER_DATE: "2020-01-01T00:00:00Z"
    GIT_ALLOW_PROTOCOL: file:ssh
    GIT_SSH_COMMAND: /srv/git-leaves/ssh
  vars:
    dir: /srv/git-leaves
    shown: "{{ item | dict2items | selectattr('key', 'in', keys) | items2dict }}"
    keys: [before, after, changed, failed, remote_url_changed, submodules_changed, git_dir_before, git_dir_now, diff]
  module_defaults:
    git: {repo: "{{ dir }}/origin"}
  tasks:
    - name: Start clean
      shell: |
        command -v git || apt-get -qq install -y git
        set -e; rm -rf {{ dir }}; mkdir -m 755 {{ dir }}; cd {{ dir }}
        printf '#!/bin/sh\necho "$*" >{{ dir }}/ssh.log; exit 1\n' >ssh; chmod +x ssh
        git init -q -b main lib; cd lib; echo lib >lib; git add .; git commit -qm lib; cd ..
        git init -q -b main origin; cd origin; echo one >file; git add .; git commit -qm one; git tag -a v1 -m v1
        git checkout -qb side; echo theirs >settings; git add .; git commit -qm side
        git checkout -qb nested main; git submodule -q add {{ dir }}/lib; git commit -qm nested; git checkout -q main; cd ..
        for name in untracked own-branch parent moved by-path detached; do git clone -q file://{{ dir }}/origin $name; done
        git clone -q -b side file://{{ dir }}/origin on-side
        git clone -q --depth 1 file://{{ dir }}/origin shallow; cp -a shallow shallow-side
        git clone -q --recursive -b nested file://{{ dir }}/origin nested; echo edited >nested/lib/lib
        echo mine >untracked/settings
        git -C own-branch checkout -qb mine; git -C detached checkout -q v1
        git -C by-path remote set-url origin {{ dir }}/origin
        echo edited >parent/file; mkdir -p parent/inner/.git
        cd origin; echo two >file; git commit -qam two

    - name: Check mode
      git: "{{ item }}"
      check_mode: true
      diff: true
      loop:
        - {dest: /srv/git-leaves/on-side}
        - {dest: /srv/git-leaves/detached}
        - {dest: /srv/git-leaves/new, version: v1}
      register: checked
    - name: For real
      git: "{{ item }}"
      loop:
        - {dest: /srv/git-leaves/untracked, version: side}
        - {dest: /srv/git-leaves/own-branch}
        - {dest: /srv/git-leaves/parent/inner, force: true}
        - {dest: /srv/git-leaves/nested, version: nested, force: true}
        - {dest: /srv/git-leaves/new, version: nested}
        - {dest: /srv/git-leaves/moved, separate_git_dir: /srv/git-leaves/moved.git, update: false}
        - {dest: /srv/git-leaves/by-path, version: v1}
        - {dest: /srv/git-leaves/detached}
        - {dest: /srv/git-leaves/shallow, depth: 1}
        - {dest: /srv/git-leaves/shallow-side, depth: 1, version: side}
        - {dest: /srv/git-leaves/bare, bare: true, version: side}
        - {dest: /srv/git-leaves/far, repo: "ssh://server/repo", key_file: /srv/key, ssh_opts: -4}
      register: done
    - debug: {msg: "{{ shown }}"}
      loop: "{{ checked.results + done.results }}"
      loop_control: {label: "{{ item.item.dest | basename }}"}
    - shell: |
        cd {{ dir }}; grep "" untracked/settings parent/file nested/lib/lib new/lib/lib; grep -o '.*IdentitiesOnly=yes' ssh.log
        for name in own-branch detached new shallow shallow-side; do git -C $name for-each-ref --format="$name %(HEAD) %(refname) %(subject) %(upstream)"; done
      register: left
    - debug: {var: left.stdout_lines}
