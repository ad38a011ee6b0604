fragments:
  file_options:
    options:
      mode: {type: raw, description: "Permissions, as quoted octal such as '0644' or in chmod's symbolic form."}
      owner: {description: "The user who owns the file, by name or number."}
      group: {description: "The file's group, by name or number."}
      attributes: {aliases: [attr], description: "Flags in chattr's form, such as +i."}
      seuser: {description: The user part of the SELinux context; _default takes it from the policy.}
      serole: {description: The role part of the SELinux context; _default takes it from the policy.}
      setype: {description: The type part of the SELinux context; _default takes it from the policy.}
      selevel: {description: The level part of the SELinux context; _default takes it from the policy.}
      unsafe_writes: {type: bool, default: false, description: Write in place where the file cannot be replaced atomically.}
    needs:
      read: [/etc/passwd, /etc/group, /sys/fs/selinux/enforce]
      exec:
        - {argv: [getent, passwd, ...], query: true}
        - {argv: [getent, group, ...], query: true}
        - {argv: [dscacheutil, -q, ...], query: true}
        - {argv: [lsattr, -d, ...], query: true}
        - {argv: [stat, -c, "%C", ...], query: true}
        - {argv: [matchpathcon, -n, ...], query: true}
        - {argv: [chattr, ...]}
        - {argv: [chcon, -h, ...]}
