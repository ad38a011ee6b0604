modules:
  subversion:
    description: Check out, update or export a Subversion repository.
    check_mode: true
    options:
      repo: {required: true, aliases: [name, repository], description: The repository's URL.}
      dest: {type: path, description: The folder for the files.}
      revision: {default: HEAD, aliases: [rev, version], description: The revision to have.}
      checkout: {type: bool, default: true, description: Check out if `dest` is missing.}
      update: {type: bool, default: true, description: Update a working copy that exists.}
      switch: {type: bool, default: true, description: Point the working copy at `repo` first.}
      export: {type: bool, default: false, description: Fetch the files without a working copy.}
      force: {type: bool, default: false, description: Discard local changes.}
      in_place: {type: bool, default: false, description: Check out over a folder that is not a working copy.}
      username: {description: The user to log in as.}
      password: {no_log: true, description: The password; it needs Subversion 1.10 or later.}
      validate_certs: {type: bool, default: false, description: Insist on a trusted certificate.}
      executable: {type: path, description: The svn program.}
    returns:
      before: The revision and URL before the task.
      after: The revision and URL after it.
    needs:
      read: ["{dest}"]
      exec:
        - {argv: [svn, info, ...], query: true}
        - {argv: [svn, status, ...], query: true}
        - {argv: [svn, ...]}
        - {argv: ["{executable}", info, ...], query: true}
        - {argv: ["{executable}", status, ...], query: true}
        - {argv: ["{executable}", ...]}
    examples: |
      - subversion: {repo: "https://svn.example.org/app/trunk", dest: /srv/app}
