modules:
  git:
    description: Keep a checkout of a Git repository at some version.
    check_mode: true
    needs:
      read: ["{dest}/**", "{separate_git_dir}"]
      env: ["GIT_SSH*"]
      write: ["{archive}"]
      shell: a umask can only be set by a shell
      exec:
        - {argv: [git, ...]}
        - {argv: ["{executable}", ...]}
    options:
      repo: {required: true, aliases: [name], description: The repository's URL or path.}
      dest: {type: path, description: The folder of the checkout.}
      version: {default: HEAD, description: "A branch, tag or commit."}
      remote: {default: origin, description: The remote's name.}
      refspec: {description: A further refspec to fetch.}
      reference: {description: A local repository to borrow objects from.}
      depth: {type: int, description: How many commits of history to fetch.}
      single_branch: {type: bool, default: false, description: Fetch only the history of version.}
      clone: {type: bool, default: true, description: Clone if there is no checkout yet.}
      update: {type: bool, default: true, description: Update a checkout that is there.}
      force: {type: bool, default: false, description: Discard changes to tracked files.}
      bare: {type: bool, default: false, description: Make a repository without a working tree.}
      separate_git_dir: {type: path, description: "Where to keep the repository, in place of .git."}
      recursive: {type: bool, default: true, description: Check out submodules too.}
      track_submodules: {type: bool, default: false, description: Take each submodule's latest commit.}
      verify_commit: {type: bool, default: false, description: Check the GPG signature of version.}
      gpg_allowlist: {type: list, elements: str, default: [], aliases: [gpg_whitelist], description: Fingerprints of the keys that may have signed it.}
      archive: {type: path, description: "A .zip, .tar, .tar.gz or .tgz to make of version."}
      archive_prefix: {description: What to put before each path in it.}
      accept_hostkey: {type: bool, default: false, description: Do not check the SSH server's key.}
      accept_newhostkey: {type: bool, default: false, description: Accept the key of an SSH server that is not known yet.}
      key_file: {type: path, description: An SSH key on the host.}
      ssh_opts: {description: Further options for ssh.}
      executable: {type: path, description: The git program.}
      umask: {type: raw, description: The umask under which git runs.}
    mutually_exclusive: [[separate_git_dir, bare], [accept_hostkey, accept_newhostkey]]
    required_by: {archive_prefix: [archive]}
    returns:
      before: "The commit before, or null for a new clone."
      after: The commit now.
      remote_url_changed: Whether the remote's URL was changed.
    examples: |
      - git: {repo: "https://example.com/app.git", dest: /srv/app, version: v1.2}
