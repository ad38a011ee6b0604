- hosts: node1
  gather_facts: false
  tasks:
    - name: Start clean
      shell: |
        umount /srv/mount-live/a/b /srv/mount-live/bound /srv/mount-live/e; rm -rf /srv/mount-live && mkdir -p /srv/mount-live/origin
        echo '/dev/x /short ext4 ro # kept' >/srv/mount-live/fstab
      changed_when: false

    - name: An entry with four fields
      mount: {path: /short, src: /dev/x, fstype: ext4, opts: ro, state: present, fstab: /srv/mount-live/fstab}

    - name: Default options, not at boot
      mount: {path: /later, src: tmpfs, fstype: tmpfs, fstab: /srv/mount-live/fstab, boot: false, state: present}
      register: r
    - debug:
        msg: "{{ [r.opts, r.boot] }}"

    - name: Default options, not at boot (again)
      mount: {path: /later, src: tmpfs, fstype: tmpfs, fstab: /srv/mount-live/fstab, boot: false, state: present}

    - name: Mount (check mode)
      mount: {path: /srv/mount-live/a/b, src: tmpfs, fstype: tmpfs, fstab: /srv/mount-live/fstab, opts: size=1m, state: mounted}
      check_mode: true

    - name: Mount
      mount: {path: /srv/mount-live/a/b, src: tmpfs, fstype: tmpfs, fstab: /srv/mount-live/fstab, opts: size=1m, state: mounted}

    - name: Mount (again)
      mount: {path: /srv/mount-live/a/b, src: tmpfs, fstype: tmpfs, fstab: /srv/mount-live/fstab, opts: size=1m, state: mounted}

    - name: New options remount
      mount: {path: /srv/mount-live/a/b, src: tmpfs, fstype: tmpfs, fstab: /srv/mount-live/fstab, opts: size=2m, state: mounted}

    - name: New options remount (again)
      mount: {path: /srv/mount-live/a/b, src: tmpfs, fstype: tmpfs, fstab: /srv/mount-live/fstab, opts: size=2m, state: mounted}

    - name: Remount
      mount: {path: /srv/mount-live/a/b, fstab: /srv/mount-live/fstab, state: remounted}

    - name: Bind
      mount: {path: /srv/mount-live/bound, src: /srv/mount-live/origin, fstype: none, opts: bind, fstab: /srv/mount-live/fstab, state: mounted}

    - name: Bind (again)
      mount: {path: /srv/mount-live/bound, src: /srv/mount-live/origin, fstype: none, opts: bind, fstab: /srv/mount-live/fstab, state: mounted}

    - name: Without the table
      mount: {path: /srv/mount-live/e, src: tmpfs, fstype: tmpfs, opts: size=3m, state: ephemeral}

    - name: Without the table (again)
      mount: {path: /srv/mount-live/e, src: tmpfs, fstype: tmpfs, opts: size=3m, state: ephemeral}

    - name: Over another source
      mount: {path: /srv/mount-live/e, src: other, fstype: tmpfs, state: ephemeral}
      ignore_errors: true

    - name: A mount that fails leaves nothing
      mount: {path: /srv/mount-live/bad, src: none, fstype: nothing, fstab: /srv/mount-live/fstab, state: mounted}
      ignore_errors: true
      register: r
    - debug:
        msg: "{{ [r.changed] }}"

    - name: Look at the host
      shell: |
        cd /srv/mount-live; cat fstab; ls; df --output=target,size a/b e; mountpoint bound
      register: seen
      changed_when: false
    - debug: {var: seen.stdout_lines}

    - name: Unmount (check mode)
      mount: {path: /srv/mount-live/e, state: unmounted}
      check_mode: true

    - name: Unmount
      mount: {path: /srv/mount-live/e, state: unmounted}

    - name: Unmount (again)
      mount: {path: /srv/mount-live/e, state: unmounted}

    - name: Remove (check mode)
      mount: {path: /srv/mount-live/a/b, fstab: /srv/mount-live/fstab, state: absent}
      check_mode: true

    - name: Remove
      mount: {path: /srv/mount-live/a/b, fstab: /srv/mount-live/fstab, state: absent}

    - name: Remove (again)
      mount: {path: /srv/mount-live/a/b, fstab: /srv/mount-live/fstab, state: absent}

    - name: Remove the bind
      mount: {path: /srv/mount-live/bound, fstab: /srv/mount-live/fstab, state: absent}

    - name: Look at the host
      shell: |
        cd /srv/mount-live; cat fstab; find . | sort; grep -c mount-live /proc/mounts || true
      register: seen
      changed_when: false
    - debug: {var: seen.stdout_lines}
