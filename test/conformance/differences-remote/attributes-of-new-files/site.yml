- hosts: node1
  gather_facts: false
  tasks:
    - apt: {name: [acl, attr, libcap2-bin]}
      changed_when: false
    - name: Start clean
      shell: |
        rm -rf /srv/new; mkdir -p /srv/new/shared /srv/new/from/sub /srv/new/shut/in; cd /srv/new
        setfacl -d -m u:deploy:rw,g::-,o::- shared
        echo x >from/f; chmod 600 from/f; chmod 700 from/sub; setfacl -m u:deploy:rw from/f from/sub; setfattr -n user.a -v 1 from/f
        cp /bin/true from/sub/p; setcap cap_net_raw+ep from/sub/p
        touch shut/in/f; chmod 744 shut/in
    - file: {path: /srv/new/shared/touched, state: touch}
    - copy: {src: /srv/new/from/, dest: /srv/new/tree, remote_src: true}
    - copy: {src: /srv/new/from/f, dest: /srv/new/f, remote_src: true, mode: preserve}
    - copy: {src: /srv/new/from/sub/p, dest: /srv/new/p, remote_src: true, mode: preserve}
    - shell: cd /srv/new; getfacl shared/touched tree/f tree/sub f; getcap tree/sub/p p; getfattr -d f tree/f
      register: left
    - debug: var=left.stdout_lines
    - name: A folder that may be read but not entered
      find: {paths: /srv/new/shut, recurse: true}
      become: true
      become_user: deploy
      register: found
    - debug: var=found.msg
    - name: A job has pipes
      shell: echo one; echo two >/dev/stderr; echo three >/dev/stdout; echo four >/dev/stderr
      async: 30
      poll: 1
      register: job
    - debug: {msg: "{{ job.stdout_lines }} {{ job.stderr_lines }}"}
    - name: Clean up
      file: {path: /srv/new, state: absent}
