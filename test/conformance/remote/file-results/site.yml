- hosts: node1
  gather_facts: false
  vars:
    top: /srv/file-results
  tasks:
    - name: Start clean
      shell: |
        rm -rf {{ top }} && mkdir -m 755 {{ top }} && cd {{ top }}
        mkdir -p tree/a && touch tree/z tree/a/y && printf '[s]\n  ; k = 1\n' >ini && printf 'one\nanchor\ntwo\nmine\n' >lines
        echo '[s]' >target && chmod 600 target && ln -s target link

    - name: A folder's files are found before its folders
      find: {paths: "{{ top }}//tree/", recurse: true, file_type: any}
      register: found
    - debug: {msg: "{{ found.files | map(attribute='path') }}"}

    - name: A removal lists what it takes
      file: {path: "{{ top }}/tree", state: absent}
      register: removed
    - debug: {var: removed.diff.before.path_content}

    - name: A new folder's diff has the attributes that were asked for
      file: {path: "{{ top }}/made", state: directory, mode: "0700", owner: deploy}
      register: made
    - debug: {var: made.diff}

    - name: "error: a failure describes its path"
      file: {path: "{{ top }}/link", owner: nosuchuser}
      register: refused
      ignore_errors: true
    - debug: {msg: "{{ refused.msg }} {{ refused.path }} {{ refused.state }} {{ refused.mode }}"}

    - name: An indented comment stays
      community.general.ini_file: {path: "{{ top }}/ini", section: s, option: k, value: 2}

    - name: A file that replaces a link is as private as its target
      community.general.ini_file: {path: "{{ top }}/link", section: s, option: k, value: 2}

    - name: With firstmatch, a line far below the anchor does not count
      lineinfile: {path: "{{ top }}/lines", line: mine, insertafter: anchor, firstmatch: true}

    - name: A bad pattern does not matter without a file
      lineinfile: {path: "{{ top }}/gone", regexp: (, state: absent}

    - shell: cat ini lines target; stat -c '%n %a %F' link
      args: {chdir: "{{ top }}"}
      register: left
    - debug: {var: left.stdout_lines}
