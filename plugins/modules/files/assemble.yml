modules:
  assemble:
    extends: file_options
    description: Join the files of a folder into one, in the order of their names.
    needs:
      source: [src]
      read: ["/**"]
      write: ["{dest}"]
      owners: true
    notes: [It may read anywhere because a fragment may be a link.]
    options:
      src: {type: path, required: true, description: The folder of fragments.}
      dest: {type: path, login_home: true, login_home_unless: remote_src, required: true, description: The file to write.}
      remote_src: {type: bool, default: true, description: Look for src on the host instead of in the project.}
      regexp: {description: Use only the files whose names match.}
      ignore_hidden: {type: bool, default: false, description: Leave out names that start with a dot.}
      delimiter: {description: A line to put between fragments.}
      decrypt: {type: bool, default: true, description: Decrypt fragments in the project that are vaults.}
      follow: {type: bool, default: false, description: Write through a link at dest instead of replacing it.}
      backup: {type: bool, default: false, description: Keep a dated copy of the file that is replaced.}
      validate: {description: "A command that must accept the new file, named by %s, before it is put in place."}
    returns:
      checksum: The SHA-1 of the result.
      backup_file: The dated copy, if one was made.
    examples: |
      - assemble: {src: /etc/app/conf.d, dest: /etc/app/app.conf}
