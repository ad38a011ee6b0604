modules:
  unarchive:
    extends: file_options
    description: Unpack a tar or zip archive on the host.
    notes: [The host needs GNU tar or Info-ZIP's unzip. A tar archive is skipped in check mode.]
    check_mode: true
    needs:
      source: [src]
      connect: ["*"]
      env: [NETRC]
      read: ["/**"]
      write: ["{dest}/**", "/**/{dest}/**"]
      exec:
        - {argv: [head, -c, "6", "*"], query: true}
        - {argv: [date, +%z], query: true}
        - {argv: ["*tar", --list, ...], query: true}
        - {argv: ["*tar", --diff, ...], query: true}
        - {argv: ["*tar", --extract, ...]}
        - {argv: [unzip, -Z, ...], query: true}
        - {argv: [sh, -c, 'unzip "$@" | cksum', unzip, -p, ...], query: true}
        - {argv: [sh, -c, xargs -0 cat | cksum], query: true}
        - {argv: [unzip, -o, ...]}
    options:
      src: {type: path, required: true, description: "The archive in the project or, with remote_src, on the host or at a URL."}
      dest: {type: path, login_home: true, required: true, description: "The folder to unpack into, which must exist."}
      remote_src: {type: bool, default: false, description: Look for src on the host.}
      copy: {type: bool, default: true, description: "The older opposite of remote_src."}
      creates: {type: path, login_home: true, description: Skip the task if this file exists.}
      list_files: {type: bool, default: false, description: Return the names in the archive.}
      include: {type: list, elements: str, default: [], description: Unpack only these.}
      exclude: {type: list, elements: str, default: [], description: Patterns of names not to unpack.}
      keep_newer: {type: bool, default: false, description: Leave files that are newer than the archive's.}
      extra_opts: {type: list, elements: str, default: [], description: Further arguments for tar or unzip.}
      validate_certs: {type: bool, default: true, description: Check the certificate of a URL's server.}
      decrypt: {type: bool, default: true, description: Decrypt a vault.}
      io_buffer_size: {type: int, default: 65536, description: "Has no bearing, since members are not read through a buffer."}
    mutually_exclusive: [[include, exclude], [copy, remote_src]]
    returns:
      files: "The names in the archive, with list_files."
      handler: The kind of archive.
    examples: |
      - unarchive: {src: app.tar.gz, dest: /opt/app, owner: app}

  archive:
    extends: file_options
    collection: community.general
    description: Pack or compress files on the host.
    notes: ["The host needs GNU tar or zip, and gzip, bzip2 or xz."]
    check_mode: true
    needs:
      write: ["/**"]
      exec:
        - {argv: [tar, -cf, ...]}
        - {argv: [zip, ...]}
        - {argv: [gzip, -n, "*"]}
        - {argv: [bzip2, "*"]}
        - {argv: [xz, "*"]}
    options:
      path: {type: list, elements: path, required: true, description: "Files, folders or shell patterns."}
      dest: {type: path, description: The archive. For a single file it defaults to its name and the format.}
      format: {default: gz, choices: [bz2, gz, tar, xz, zip], description: The kind of archive or compression.}
      exclude_path: {type: list, elements: path, default: [], description: What to take out of the list in path.}
      exclusion_patterns: {type: list, elements: path, description: Patterns of names to leave out.}
      force_archive: {type: bool, default: false, description: Make an archive even of a single file.}
      remove: {type: bool, default: false, description: Remove the sources afterwards.}
    returns:
      archived: What was packed.
      missing: The paths that do not exist.
      arcroot: The folder that the names are relative to.
      dest_state: "absent, archive, compress or incomplete."
    examples: |
      - archive: {path: /var/log/app, dest: /var/backups/logs.tgz}
