collection: ansible.posix
modules:
  mount:
    description: Keep an entry in fstab, and mount or unmount it.
    notes: [Linux only. It may write anywhere because it makes the mount point's missing parents.]
    check_mode: true
    options:
      path: {type: path, required: true, aliases: [name], description: The mount point.}
      state:
        required: true
        choices: [absent, absent_from_fstab, mounted, present, unmounted, remounted, ephemeral]
        description: present and absent_from_fstab touch only the table; unmounted, remounted and ephemeral only the mount.
      src: {type: path, description: The device or share.}
      fstype: {description: The type of file system.}
      opts: {description: "Mount options, with commas."}
      dump: {default: "0", description: The table's fifth field.}
      passno: {default: "0", description: The table's sixth field.}
      fstab: {description: The table to use in place of /etc/fstab.}
      boot: {type: bool, default: true, description: False adds noauto to options that lack defaults.}
      backup: {type: bool, default: false, description: Keep a dated copy of the table.}
    required_if:
      - [state, mounted, [src, fstype]]
      - [state, present, [src, fstype]]
      - [state, ephemeral, [src, fstype]]
    returns:
      name: "The mount point; src, fstype, opts, dump, passno, boot and fstab come with it."
      backup_file: The copy of the table.
    needs:
      write: ["/**"]
      exec: [{argv: [mount, ...]}, {argv: [umount, ...]}, {argv: [rmdir, ...]}]
    examples: |
      - ansible.posix.mount: {path: /data, src: LABEL=data, fstype: xfs, state: mounted}
