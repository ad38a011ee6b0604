modules:
  lineinfile:
    extends: file_options
    description: Add, replace or remove one line of a file.
    check_mode: true
    needs: &needs {write: ["{path}"]}
    options:
      path: &path {type: path, required: true, aliases: [dest, destfile, name], description: The file to edit.}
      state: {default: present, choices: [absent, present], description: Whether the line should be there.}
      line: {aliases: [value], description: The line.}
      regexp: {aliases: [regex], description: "A Python regular expression. The last line that matches is replaced, or all that match are removed."}
      search_string: {description: Plain text to look for in place of regexp.}
      backrefs: {type: bool, default: false, description: "Fill regexp's groups into line, and change nothing unless it matches."}
      insertafter: {description: "A new line goes after the last match of this pattern, or at EOF, the default."}
      insertbefore: {description: "A new line goes before the last match of this pattern, or at BOF."}
      firstmatch: {type: bool, default: false, description: Use the first match instead of the last.}
      create: &create {type: bool, default: false, description: Create the file and its folders if they are missing.}
      encoding: &encoding {default: utf-8, description: "The file's encoding: UTF-8, UTF-16, Latin-1, -2 or -9, Windows-1250 to -1252, or KOI8-R."}
      backup: &backup {type: bool, default: false, description: Keep a dated copy of the file as it was.}
      validate: &validate {description: "A command that must accept the new file, named by %s, before it is put in place."}
    mutually_exclusive: [[insertbefore, insertafter], [regexp, search_string], [backrefs, search_string]]
    returns:
      msg: What was done.
      found: How many lines were removed.
      backup: The dated copy, if one was made.
    examples: |
      - lineinfile: {path: /etc/ssh/sshd_config, regexp: "^#?PermitRootLogin", line: PermitRootLogin no}

  blockinfile:
    extends: file_options
    description: Keep a block of lines between two markers in a file.
    check_mode: true
    needs: *needs
    options:
      path: *path
      state: {default: present, choices: [absent, present], description: Whether the block should be there.}
      block: {default: "", aliases: [content], description: "The lines. If there are none, the block is removed."}
      marker: {default: "# {mark} ANSIBLE MANAGED BLOCK", description: "The line above and below, with {mark} for marker_begin or marker_end."}
      marker_begin: {default: BEGIN, description: The mark above the block.}
      marker_end: {default: END, description: The mark below the block.}
      insertafter: {description: "A new block goes after the last match of this pattern, or at EOF, the default."}
      insertbefore: {description: "A new block goes before the last match of this pattern, or at BOF."}
      prepend_newline: {type: bool, default: false, description: Keep a blank line above the block.}
      append_newline: {type: bool, default: false, description: Keep a blank line below the block.}
      create: *create
      encoding: *encoding
      backup: *backup
      validate: *validate
    mutually_exclusive: [[insertbefore, insertafter]]
    returns: &returns
      msg: What was done.
      backup_file: The dated copy, if one was made.
    examples: |
      - blockinfile:
          path: /etc/hosts
          block: 10.0.0.5 db

  replace:
    extends: file_options
    description: Replace every match of a regular expression in a file.
    check_mode: true
    needs: *needs
    options:
      path: *path
      regexp: {required: true, description: "A Python regular expression, in which ^ and $ match at each line."}
      replace: {default: "", description: 'The replacement, which may name groups as \1 or \g<name>.'}
      after: {description: Replace only after the first match of this pattern.}
      before: {description: Replace only before a match of this pattern.}
      encoding: *encoding
      backup: *backup
      validate: *validate
    returns: *returns
    examples: |
      - replace: {path: /etc/hosts, regexp: '\bold\.example\b', replace: new.example}

  ini_file:
    extends: file_options
    collection: community.general
    description: Set or remove an option or a section in an INI file.
    check_mode: true
    needs: {write: ["{path}"], owners: true}
    options:
      path: {type: path, required: true, aliases: [dest], description: The file to edit.}
      state: {default: present, choices: [absent, present], description: Whether the option or section should be there.}
      section: {description: "The section. Without one, the option stands above the first."}
      section_has_values:
        type: list
        elements: dict
        description: "Among sections of one name, use the first that has all of these."
        options:
          option: {required: true, description: An option that the section must have.}
          value: {description: The value that it must have.}
          values: {type: list, elements: str, description: Values of which it must have one.}
        mutually_exclusive: [[value, values]]
      option: {description: "The option. Without one, the task is about the whole section."}
      value: {description: The option's value.}
      values: {type: list, elements: str, description: "Several values, each on a line of its own."}
      exclusive: {type: bool, default: true, description: Remove the option's other values.}
      allow_no_value: {type: bool, default: false, description: Allow an option that is only a name.}
      no_extra_spaces: {type: bool, default: false, description: Write no spaces around the equals sign.}
      ignore_spaces: {type: bool, default: false, description: Leave a line that differs only in those spaces.}
      modify_inactive_option: {type: bool, default: true, description: Reuse a line on which the option is commented out.}
      follow: {type: bool, default: false, description: Write through a link instead of replacing it.}
      create: {type: bool, default: true, description: Create the file and its folders if they are missing.}
      backup: *backup
    mutually_exclusive: [[value, values]]
    returns: *returns
    examples: |
      - ini_file: {path: /etc/app.ini, section: log, option: level, value: info}
