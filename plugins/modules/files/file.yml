modules:
  file:
    extends: file_options
    description: Make or remove a folder, link or empty file, and set its attributes.
    notes: ["It may write anywhere because, with recurse and follow, it adjusts whatever the links in a folder lead to."]
    check_mode: true
    needs:
      write: ["/**"]
      links: true
      env: ["TZ*"]
      exec:
        - {argv: [sh, -c, "find *", sh, "*", "*"], query: true}
        - {argv: [touch, "-c*", ...]}
    options:
      path: {type: path, required: true, aliases: [dest, name], description: The file to manage.}
      state: {choices: [absent, directory, file, hard, link, touch], description: What path should be; by default what it is.}
      src: {type: path, description: What a link points to.}
      recurse: {type: bool, default: false, description: Set the attributes of everything in a folder too.}
      force: {type: bool, default: false, description: "Make a link even if its target is missing, or a file is in the way."}
      follow: {type: bool, default: true, description: Set the attributes of what a link leads to.}
      modification_time: {description: "A time, now or preserve."}
      modification_time_format: {default: "%Y%m%d%H%M.%S", description: The strptime format of modification_time.}
      access_time: {description: "A time, now or preserve."}
      access_time_format: {default: "%Y%m%d%H%M.%S", description: The strptime format of access_time.}
      _diff_peek: {type: bool, description: Only report whether the file looks binary.}
    returns:
      path: "The path, for absent, directory and file."
      dest: "The path, for touch, link and hard."
      state: What the path now is; mode, owner, group, uid, gid and size come with it.
    examples: |
      - file: {path: /srv/app, state: directory, owner: app, mode: "0750"}
