fragments:
  dnf_options:
    options:
      name: {type: list, elements: str, default: [], aliases: [pkg], description: "Packages, NAME-VERSION, NAME >= VERSION, @groups, rpm files or URLs."}
      state: {choices: [absent, installed, latest, present, removed], description: "By default present, or absent with autoremove."}
      auto_install_module_deps: {type: bool, default: true, description: "It has no effect, since no Python library is needed."}
      list: {description: "Only list: installed, available, updates, repos or a package."}
      update_cache: {type: bool, default: false, aliases: [expire-cache], description: "Fetch the repositories' metadata first; dnf 4 fetches only what has expired."}
      update_only: {type: bool, default: false, description: "With latest, leave out packages that are not installed."}
      security: {type: bool, default: false, description: "With latest, take only security updates."}
      bugfix: {type: bool, default: false, description: "With latest, take only bug fixes."}
      autoremove: {type: bool, default: false, description: Remove dependencies that nothing needs.}
      allow_downgrade: {type: bool, default: false, description: Install a named version over a newer one.}
      allowerasing: {type: bool, default: false, description: Remove packages that are in the way.}
      best: {type: bool, description: Fail rather than settle for an older version.}
      nobest: {type: bool, description: The opposite of best.}
      skip_broken: {type: bool, default: false, description: Pass over packages that cannot be installed.}
      install_weak_deps: {type: bool, default: true, description: Install recommended packages.}
      enablerepo: {type: list, elements: str, default: [], description: Repositories to use for this task.}
      disablerepo: {type: list, elements: str, default: [], description: Repositories to leave out for this task.}
      enable_plugin: {type: list, elements: str, default: [], description: Plugins to use for this task.}
      disable_plugin: {type: list, elements: str, default: [], description: Plugins to leave out for this task.}
      exclude: {type: list, elements: str, default: [], description: Packages to leave alone.}
      disable_excludes: {description: "Ignore the configured exclusions: all, main or a repository's."}
      disable_gpg_check: {type: bool, default: false, description: Accept unsigned packages.}
      sslverify: {type: bool, default: true, description: Check the repositories' certificates.}
      validate_certs: {type: bool, default: true, description: Check the certificate of a URL in name.}
      cacheonly: {type: bool, default: false, description: Download nothing.}
      download_only: {type: bool, default: false, description: Download the packages and stop.}
      download_dir: {description: Where download_only puts them.}
      conf_file: {description: The configuration file to use.}
      installroot: {default: /, description: The root of the system to manage.}
      releasever: {description: The release to use in place of the host's.}
      lock_timeout: {type: int, default: 30, description: "Has no effect, as dnf waits for its lock."}
      install_repoquery: {type: bool, default: true, description: Has no effect.}
    needs:
      connect: ["*:*"]
      env: [NETRC]
      read: [/usr/bin/dnf, ~/.netrc]
      exec:
        - {argv: [rpm, "-q*", ...], query: true}
        - {argv: [dnf, --assumeno, ...], query: true}
        - {argv: [dnf5, --assumeno, ...], query: true}
        - {argv: [yum, --assumeno, ...], query: true}
        - {argv: [dnf, ...]}
        - {argv: [dnf5, ...]}
        - {argv: [yum, ...]}
modules:
  dnf:
    extends: dnf_options
    aliases: [yum]
    description: Install, upgrade or remove rpm packages with dnf, or with yum where that is all there is.
    notes: ["For a host with only yum 3 its commands and output follow yum's source; they have not been run against yum 3 itself."]
    check_mode: true
    options:
      use_backend: {default: auto, choices: [auto, dnf, dnf4, dnf5, yum, yum4], description: dnf5 insists on that program; the others take what the host has.}
      use: {choices: [auto, dnf, dnf4, dnf5, yum, yum4], description: Another name for use_backend.}
    mutually_exclusive: [[name, list], [best, nobest]]
    returns: &returns
      results: "What was installed and removed, or what list found."
      failures: The packages that are not available.
    examples: |
      - dnf: {name: [nginx, "@development"], state: present}
  dnf5:
    extends: dnf_options
    description: Install, upgrade or remove rpm packages with dnf5.
    notes: [Its commands and output follow dnf5's manual; they have not been run against dnf5 itself.]
    check_mode: true
    mutually_exclusive: [[name, list], [best, nobest]]
    returns: *returns
    examples: |
      - dnf5: {name: "*", state: latest}
