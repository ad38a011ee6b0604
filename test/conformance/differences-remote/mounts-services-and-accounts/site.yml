- hosts: node2
  gather_facts: false
  ignore_errors: true
  vars: {dir: /srv/odd-system}
  tasks:
    - name: a remount needs no fstab
      ansible.posix.mount: {path: "{{ dir }}/plain", state: remounted, opts: ro, fstab: "{{ dir }}/fstab"}
    - name: mount over a bind mount
      ansible.posix.mount: {path: "{{ dir }}/bound", src: tmpfs, fstype: tmpfs, state: mounted, fstab: "{{ dir }}/fstab"}
    - name: an ephemeral mount over a bind mount
      ansible.posix.mount: {path: "{{ dir }}/fleeting", src: tmpfs, fstype: tmpfs, state: ephemeral}
    - name: "error: an ephemeral mount whose path ends in / is not known again"
      ansible.posix.mount: {path: "{{ dir }}/other/", src: tmpfs, fstype: tmpfs, state: ephemeral}
    - name: bind with nothing to bind is a remount
      ansible.posix.mount: {path: "{{ dir }}/other", src: tmpfs, fstype: tmpfs, opts: bind, state: mounted, fstab: "{{ dir }}/fstab"}

    - name: systemd ignores a null runlevel
      service: {name: odd-system, enabled: true, runlevel: null}
    - name: the plain module goes by pattern
      service: {name: odd-system, state: started, pattern: systemd-journald, use: service}
    - name: "error: it hands arguments to systemctl"
      service: {name: odd-system, state: started, arguments: --nosuchflag, use: service}
    - name: it finds a missing unit disabled
      service: {name: odd-system-missing, enabled: false, use: service}

    - name: "error: local needs libuser for a group that is there"
      group: {name: adm, local: true}
    - name: "error: and for a user"
      user: {name: deploy, local: true}
    - name: "error: a null ssh_key_comment"
      user: {name: deploy, ssh_key_comment: null}

    - name: Look at the host
      shell: |
        findmnt -rn -o TARGET,FSTYPE,VFS-OPTIONS | grep '{{ dir }}.* tmpfs' | sort
        cat {{ dir }}/fstab
        systemctl is-enabled odd-system
        systemctl is-active odd-system || true
      register: seen
      changed_when: false
    - debug: {var: seen.stdout_lines}
