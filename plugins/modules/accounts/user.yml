modules:
  user:
    description: Create, change or remove a user account.
    check_mode: true
    options:
      name: {required: true, aliases: [user], description: The user's name.}
      state: {default: present, choices: [absent, present], description: Whether the account should exist.}
      uid: {type: int, description: The user's number.}
      non_unique: {type: bool, default: false, description: Allow a `uid` that another user has.}
      group: {description: "The primary group, by name or number."}
      groups: {type: list, elements: str, description: The other groups; an empty list removes the user from all.}
      append: {type: bool, default: false, description: Keep the user in groups that `groups` does not list.}
      comment: {description: The description (GECOS).}
      home: {type: path, description: The home folder.}
      shell: {description: The login shell.}
      system: {type: bool, default: false, description: Create a system account.}
      create_home: {type: bool, default: true, aliases: [createhome], description: Make the home folder if it is missing.}
      skeleton: {description: The folder to fill a new home from.}
      umask: {description: The umask for a new home folder.}
      move_home: {type: bool, default: false, description: Move the old home folder when `home` changes.}
      remove: {type: bool, default: false, description: Remove the home folder and mail with the account.}
      force: {type: bool, default: false, description: "Remove an account that is in use, or replace an SSH key."}
      password: {no_log: true, description: The password's hash.}
      update_password: {default: always, choices: [always, on_create], description: When to set `password`.}
      password_lock: {type: bool, description: Lock or unlock the password.}
      password_expire_min: {type: int, description: The fewest days between changes of password.}
      password_expire_max: {type: int, description: The most days between changes of password.}
      password_expire_warn: {type: int, description: Days of warning before the password expires.}
      password_expire_account_disable: {type: int, description: Days after the password expires until the account is shut.}
      uid_min: {type: int, description: The lowest number that a new user may be given.}
      uid_max: {type: int, description: The highest.}
      expires: {type: float, description: "When the account expires, in seconds since 1970; below 0 for never."}
      seuser: {description: The SELinux user of a new account.}
      local: {type: bool, description: Use libuser's tools and ignore directory services.}
      generate_ssh_key: {type: bool, description: Make an SSH key if the user has none.}
      ssh_key_type: {default: rsa, description: The key's algorithm.}
      ssh_key_bits: {type: int, description: The key's size.}
      ssh_key_file: {type: path, description: "The key's file, absolute or below the home folder."}
      ssh_key_comment: {default: ansible-generated on $HOSTNAME, description: The key's comment.}
      ssh_key_passphrase: {no_log: true, description: The key's passphrase.}
      hidden: {type: bool, description: For macOS; it has no effect on Linux.}
      login_class: {description: For the BSDs; it has no effect on Linux.}
      authorization: {description: For Solaris; it has no effect on Linux.}
      profile: {description: For Solaris; it has no effect on Linux.}
      role: {description: For Solaris; it has no effect on Linux.}
    returns:
      name: The user's name.
      uid: The user's number.
      group: The primary group's number.
      groups: The groups that the task listed, with commas between.
      comment: The description.
      home: The home folder.
      shell: The login shell.
      ssh_key_file: The private key's file.
      ssh_public_key: The public key.
      ssh_fingerprint: The key's fingerprint.
    notes:
      - It works on Linux, with shadow's tools, libuser's or BusyBox's.
      - With BusyBox, `umask`, `seuser`, `uid_min`, `uid_max`, `move_home` and a change of `uid` are refused.
      - BusyBox's account tools are not tested on a real host; the command lines follow their usage text.
    needs:
      write: ["**"] # a home folder can be anywhere
      owners: true
      exec:
        - {argv: [getent, ...], query: true}
        - {argv: [grep, -saH, ^, ...], query: true}
        - {argv: [ssh-keygen, -l, -f, "*"], query: true}
        - {argv: [uname, -n], query: true}
        - {argv: [useradd, ...]}
        - {argv: [usermod, ...]}
        - {argv: [userdel, ...]}
        - {argv: [chage, ...]}
        - {argv: [luseradd, ...]}
        - {argv: [lusermod, ...]}
        - {argv: [luserdel, ...]}
        - {argv: [lgroupmod, ...]}
        - {argv: [lchage, ...]}
        - {argv: [adduser, ...]}
        - {argv: [deluser, ...]}
        - {argv: [addgroup, ...]}
        - {argv: [delgroup, ...]}
        - {argv: [ssh-keygen, -q, ...]}
        - {argv: [setsid, -w, ssh-keygen, -q, ...]}
        - {argv: [cp, -RPp, "--", ...]}
        - {argv: [chown, -hR, "--", ...]}
        - {argv: [chpasswd, -e]}
    examples: |
      - user: {name: app, system: true, groups: [adm], append: true}
