collection: community.general
modules:
  zypper_repository:
    description: Add or remove a zypper repository.
    check_mode: true
    options:
      name: {description: The repository's alias; not for a .repo file.}
      repo: {description: "Its URL, a .repo file, or * with runrefresh for all."}
      state: {default: present, choices: [absent, present], description: Whether zypper has it.}
      description: {description: Its name for people.}
      enabled: {type: bool, default: true, description: Whether it is used.}
      autorefresh: {type: bool, default: true, aliases: [refresh], description: Refresh it before each use.}
      disable_gpg_check: {type: bool, default: false, description: Accept unsigned packages from it.}
      priority: {type: int, description: Its rank; 1 is the highest.}
      overwrite_multiple: {type: bool, default: false, description: Replace both if the alias and the URL match two repositories.}
      auto_import_keys: {type: bool, default: false, description: Trust its key when it is added or changed.}
      runrefresh: {type: bool, default: false, description: Refresh it now.}
    returns:
      repodata: The settings asked for.
    needs:
      read: ["/**/*.repo", ~/.netrc]
      connect: ["*:*"]
      env: [NETRC]
      exec:
        - {argv: [zypper, --quiet, --non-interactive, --xmlout, repos], query: true}
        - {argv: [zypper, ...]}
    examples: |
      - community.general.zypper_repository: {name: example, repo: "https://example.org/suse", auto_import_keys: true}
