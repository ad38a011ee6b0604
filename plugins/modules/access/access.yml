modules:
  acl:
    collection: ansible.posix
    description: "Show, set or remove an entry of a file's access control list."
    notes: [The host needs getfacl and setfacl.]
    check_mode: true
    needs:
      read: ["{path}"]
      exec:
        - {argv: [getfacl, ...], query: true}
        - {argv: [setfacl, --test, ...], query: true}
        - {argv: [setfacl, ...]}
    options:
      path: {type: path, required: true, aliases: [name], description: The file or folder.}
      state: {default: query, choices: [absent, present, query], description: "Whether the entry should be there, or only to look."}
      etype: {choices: [group, mask, other, user], description: The kind of entry.}
      entity: {default: "", description: The user or group that it is for.}
      permissions: {description: "Letters out of r, w, x and X."}
      entry: {description: "All three at once, as in user:ann:rw."}
      default: {type: bool, default: false, description: Work on the list that a folder's new files start with.}
      recursive: {type: bool, default: false, aliases: [recurse], description: Work on all below a folder too.}
      follow: {type: bool, default: true, description: Follow links.}
      recalculate_mask: {default: default, choices: [default, mask, no_mask], description: Whether to work out the mask again.}
      use_nfsv4_acls: {type: bool, default: false, unsupported: only POSIX lists are supported, description: Must be false.}
    returns:
      acl: The entries that the file has.
    examples: |
      - acl: {path: /srv/app, etype: user, entity: deploy, permissions: rwx, state: present}

  authorized_key:
    collection: ansible.posix
    description: Add or remove the SSH keys with which a user may log in.
    check_mode: true
    needs:
      read: ["/**"]
      write: ["/**"]
      owners: true
      connect: ["*"]
      env: [NETRC]
      exec: [{argv: [getent, ...], query: true}]
    notes: ["It may write anywhere because a home may be anywhere, and reach any server because a URL may redirect."]
    options:
      user: {required: true, description: The user.}
      key: {required: true, description: "Public keys, one to a line, or the URL of such a list."}
      state: {default: present, choices: [absent, present], description: Whether the keys should be there.}
      key_options: {description: Options to put before each key.}
      comment: {description: A comment in place of each key's own.}
      exclusive: {type: bool, default: false, description: Remove every other line.}
      path: {type: path, description: "The file, in place of the user's .ssh/authorized_keys."}
      manage_dir: {type: bool, default: true, description: "Make the file's folder, private to the user."}
      follow: {type: bool, default: false, description: Write through a link instead of replacing it.}
      validate_certs: {type: bool, default: true, description: Check the certificate of a URL's server.}
    returns:
      keyfile: The file.
    examples: |
      - authorized_key: {user: deploy, key: "{{ lookup('file', 'deploy.pub') }}"}

  known_hosts:
    description: Add or remove a server's key in a known_hosts file.
    check_mode: true
    needs: {write: ["{path}", ~/.ssh/known_hosts]}
    options:
      name: {required: true, aliases: [host], description: "The server, as [name]:port if the port is not 22."}
      key: {description: "Its line in the file. Without one, absent removes all its keys."}
      path: {type: path, default: ~/.ssh/known_hosts, description: The file.}
      hash_host: {type: bool, default: false, description: Write the server's name as a hash.}
      state: {default: present, choices: [absent, present], description: Whether the key should be there.}
    examples: |
      - known_hosts: {name: git.example.com, key: "{{ lookup('file', 'git_host_key') }}"}
