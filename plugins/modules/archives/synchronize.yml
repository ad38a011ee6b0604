modules:
  synchronize:
    collection: ansible.posix
    description: Mirror files between this machine, or the delegate, and the host with rsync.
    notes: ["Both ends need rsync, and it logs in by key or agent only."]
    check_mode: true
    needs:
      env: [SUDO_USER]
      exec: &rsync [{argv: ["*rsync*", ...]}]
      controller: {exec: *rsync, stat: ["/**"]}
      vars:
        [ansible_connection, ansible_host, ansible_port, ansible_user, ansible_private_key_file, ansible_rsync_path,
         ansible_ssh_host, ansible_ssh_port, ansible_ssh_user, ansible_ssh_private_key_file, ansible_ssh_*args, role_path, playbook_dir]
    options:
      src: {required: true, description: "What to copy. With a final slash, a folder's contents."}
      dest: {required: true, description: Where to.}
      mode: {default: push, choices: [pull, push], description: Whether dest or src is on the host.}
      archive: {type: bool, default: true, description: "Turn on recursive, links, perms, times, owner and group."}
      recursive: {type: bool, description: Copy what is in folders.}
      links: {type: bool, description: Copy links as links.}
      perms: {type: bool, description: Keep permissions.}
      times: {type: bool, description: Keep modification times.}
      owner: {type: bool, description: Keep owners.}
      group: {type: bool, description: Keep groups.}
      dirs: {type: bool, default: false, description: Copy folders without what is in them.}
      copy_links: {type: bool, default: false, description: Copy what links lead to.}
      checksum: {type: bool, default: false, description: Compare by content instead of by time and size.}
      compress: {type: bool, default: true, description: Compress on the way.}
      delete: {type: bool, default: false, description: Remove from dest what src lacks.}
      existing_only: {type: bool, default: false, description: Create no new files.}
      partial: {type: bool, default: false, description: Keep a file that was only partly sent.}
      delay_updates: {type: bool, default: true, description: Put all files in place at the end.}
      link_dest: {type: list, elements: path, description: Folders with files to hard-link to instead of copying.}
      rsync_opts: {type: list, elements: str, description: Further arguments for rsync.}
      rsync_path: {description: The command that runs rsync at the far end.}
      rsync_timeout: {type: int, default: 0, description: Seconds of silence after which to fail.}
      dest_port: {type: int, description: "The SSH port, in place of the inventory's."}
      private_key: {description: "The SSH key's file, in place of the inventory's."}
      set_remote_user: {type: bool, default: true, description: Name the login user instead of leaving it to the SSH configuration.}
      use_ssh_args: {type: bool, default: false, description: Pass on the ansible_ssh_*args variables.}
      ssh_connection_multiplexing: {type: bool, default: false, description: Let ssh use a control socket.}
      verify_host: {type: bool, default: false, description: Check the host's key.}
    returns:
      stdout_lines: What rsync changed.
      cmd: Its command line.
    examples: |
      - synchronize: {src: site/, dest: /var/www/site, delete: true}
