modules:
  copy:
    extends: file_options
    description: Put a file, a folder or some text on the host.
    check_mode: true
    needs:
      source: [src]
      read: ["{src}", "{src}/**"]
      write: ["{dest}", "{dest}/**"]
      links: true
      owners: true
      setuid: true
    options:
      src: {type: path, description: "A file or folder in the project. With a final slash, a folder's contents."}
      content: {type: raw, sensitive: true, description: Text in place of src. A list or dict is written as JSON.}
      dest: &dest {type: path, login_home: true, login_home_unless: remote_src, description: "The file to write, or the folder to put it in."}
      mode: &mode {description: "Permissions, as quoted octal, in chmod's symbolic form, or preserve for the source's."}
      directory_mode: {type: raw, description: The permissions of folders.}
      remote_src: {type: bool, default: false, description: Look for src on the host.}
      force: &force {type: bool, default: true, aliases: [thirsty], description: Replace a file whose content differs.}
      backup: &backup {type: bool, default: false, description: Keep a dated copy of the file that is replaced.}
      validate: &validate {description: "A command that must accept the new file, named by %s, before it is put in place."}
      follow: &follow {type: bool, description: Write through a link at dest instead of replacing it.}
      local_follow: {type: bool, description: Copy what the links in a folder lead to. The default is true unless remote_src is set.}
      decrypt: {type: bool, default: true, description: Decrypt a vault.}
      checksum: {description: The SHA-1 that the content must have.}
    returns: &returns
      dest: The file that was written; state, mode, owner, group, uid, gid and size describe it.
      checksum: The SHA-1 of the content.
      md5sum: The MD5 of content that was written.
      backup_file: The dated copy, if one was made.
    examples: |
      - copy: {src: motd, dest: /etc/motd, mode: "0644"}

  template:
    extends: file_options
    description: Render a Jinja template into a file on the host.
    check_mode: true
    needs:
      render: [src]
      write: ["{dest}", "{dest}/*"]
      setuid: true
    options:
      src: {description: The template in the project.}
      dest: *dest
      mode: *mode
      force: *force
      backup: *backup
      validate: *validate
      follow: *follow
      directory_mode: {type: raw, description: The permissions of folders made for a dest that ends in a slash.}
      newline_sequence: {default: "\n", description: 'The line end to write: \n, \r or \r\n.'}
      output_encoding: {description: The encoding of the file; UTF-8 by default.}
      trim_blocks: {type: bool, default: true, description: Drop the first newline after a block tag.}
      lstrip_blocks: {type: bool, default: false, description: Drop the indent before a block tag.}
      block_start_string: {default: "{%", description: What opens a block tag.}
      block_end_string: {default: "%}", description: What closes a block tag.}
      variable_start_string: {default: "{{", description: What opens an expression.}
      variable_end_string: {default: "}}", description: What closes an expression.}
      comment_start_string: {default: "{#", description: What opens a comment.}
      comment_end_string: {default: "#}", description: What closes a comment.}
      state: {description: Always an error; a template has no state.}
      remote_src: {type: bool, default: false, unsupported: templates are read from the project, description: Must be false.}
      decrypt: {type: bool, description: "No effect: as in Ansible, an encrypted template is always decrypted."}
    returns: *returns
    examples: |
      - template: {src: nginx.conf.j2, dest: /etc/nginx/nginx.conf, validate: nginx -t -c %s}
