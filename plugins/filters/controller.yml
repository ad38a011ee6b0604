filters:
  realpath:
    description: Resolves the links in a path on the controller.
    needs:
      controller: {stat: ["/**"]}
  relpath:
    description: Gives a path as seen from a folder, by default the controller's working one.
    needs:
      controller: {stat: ["/**"]}
  fileglob:
    description: Lists the files on the controller that match a pattern.
    needs:
      controller: {stat: ["/**"]}
  expanduser:
    description: Replaces a leading ~ with a home folder on the controller.
    needs:
      controller: {env: [HOME], read: [/etc/passwd]}
  expandvars:
    description: Replaces $NAME with the controller's environment variable.
    needs:
      controller: {env: ["*"]}
tests:
  exists:
    description: The path exists on the controller.
    needs:
      controller: {stat: ["/**"]}
  link_exists:
    description: The path exists on the controller, even if only as a broken link.
    needs:
      controller: {stat: ["/**"]}
  file:
    description: The path is a regular file on the controller.
    aliases: [is_file]
    needs:
      controller: {stat: ["/**"]}
  vaulted_file:
    description: The file on the controller is a vault.
    needs:
      controller: {read: ["/**"]}
  directory:
    description: The path is a folder on the controller.
    aliases: [is_dir]
    needs:
      controller: {stat: ["/**"]}
  link:
    description: The path is a symbolic link on the controller.
    aliases: [is_link]
    needs:
      controller: {stat: ["/**"]}
  mount:
    description: The path is a mount point on the controller.
    aliases: [is_mount]
    needs:
      controller: {stat: ["/**"]}
  same_file:
    description: Two paths are one file on the controller.
    aliases: [is_same_file]
    needs:
      controller: {stat: ["/**"]}
