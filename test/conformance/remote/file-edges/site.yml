- hosts: node1
  gather_facts: false
  vars: {d: /srv/file-edges}
  tasks:
    - name: Start clean
      shell: |
        rm -rf {{ d }} && mkdir -m 755 {{ d }} && cd {{ d }}
        mkdir -m 2775 shared && chgrp deploy shared && mkdir real parts from && ln -s real linked
        touch target suid && ln -s target relative && ln -s gone dangling && ln -s gone dangling2 && chmod 4755 suid
        echo 1 > parts/1 && echo 2 > parts/2 && echo a > from/a && ln -s a from/l && chmod 750 from

    - name: Each file request twice
      file: "{{ item.0 }}"
      loop: "{{ requests | product([1, 2]) }}"
      loop_control: {label: "{{ item.0.path }}"}
      vars:
        requests:
          - {path: "{{ d }}/relative", mode: '0600'}
          - {path: "{{ d }}/linked", state: directory, mode: '0711'}
          - {path: "{{ d }}/shared/plain/", state: directory}
          - {path: "{{ d }}/shared/exact", state: directory, mode: '0755'}
          - {path: "{{ d }}/shared/symbolic/deep", state: directory, mode: 'g+w,o='}
          - {path: "{{ d }}/suid", owner: deploy, mode: '4755'}
          - {path: "{{ d }}/owned", src: target, state: link, owner: deploy, follow: false}
          - {path: "{{ d }}/dated", state: touch, modification_time: 5 Mar 2001, modification_time_format: '%d %b %Y', access_time: preserve}
          - {path: "{{ d }}/target/below", state: absent}

    - name: Each copy twice
      copy: "{{ item.0 }}"
      loop: "{{ requests | product([1, 2]) }}"
      loop_control: {label: "{{ item.0.dest }}"}
      vars:
        requests:
          - {content: x, dest: "{{ d }}/shared/file"}
          - {content: x, dest: "{{ d }}/symbolic", mode: 'u+x,go-r'}
          - {content: x, dest: "{{ d }}/dangling"}
          - {content: x, dest: "{{ d }}/dangling2", force: false}
          - {content: y, dest: "{{ d }}/symbolic", force: false, mode: '0644'}
          - {content: 5, dest: "{{ d }}/number"}
          - {content: true, dest: "{{ d }}/truth"}
          - {src: site.yml, dest: "{{ d }}/linked"}
          - {src: site.yml, dest: "{{ d }}/new/deep/", directory_mode: '0700', owner: deploy}
          - {src: "{{ d }}/from/", dest: "{{ d }}/to", remote_src: true, owner: deploy}
          - {src: "{{ d }}/from/a", dest: "{{ d }}/real", remote_src: true}

    - name: A delimiter with a newline of its own
      assemble: {src: "{{ d }}/parts", dest: "{{ d }}/joined", delimiter: '--\t--\n'}

    - name: Look at the host
      shell: |
        cd {{ d }}
        find . -mindepth 1 -printf '%P %y %m %u:%g\n' | sort
        date -r dated +%F; cat -A joined number truth
      register: seen
      changed_when: false
    - debug: {var: seen.stdout_lines}
