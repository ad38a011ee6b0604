modules:
  stat:
    description: Describe a file.
    read_only: true
    check_mode: true
    needs:
      read: ["{path}"]
      exec:
        - {argv: [file, --mime-type, --mime-encoding, ...], query: true}
        - {argv: [lsattr, -vd, ...], query: true}
        - {argv: [stat, -c, "%C", ...], query: true}
    options:
      path: {type: path, required: true, aliases: [dest, name], description: The file to describe.}
      follow: {type: bool, default: false, description: Describe what a link leads to.}
      get_checksum: {type: bool, default: true, description: Give the checksum of a regular file.}
      checksum_algorithm:
        {default: sha1, choices: [md5, sha1, sha224, sha256, sha384, sha512], aliases: [checksum, checksum_algo], description: The kind of checksum.}
      get_mime: {type: bool, default: true, aliases: [mime, mime_type, mime-type], description: Ask the file program for the media type and character set.}
      get_attributes: {type: bool, default: true, aliases: [attr, attributes], description: Ask lsattr for the file's flags.}
      get_selinux_context: {type: bool, default: false, description: "Give the SELinux label, as selinux_context."}
      get_md5: {type: bool, default: false, unsupported: "use checksum_algorithm: md5", description: Older playbooks set it to false.}
    returns:
      stat: "exists and, for a file that does, its type (isreg, isdir, islnk ...), mode, owner, size, times and checksum."
    examples: |
      - stat: {path: /etc/motd}
        register: motd
