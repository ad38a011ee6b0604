modules:
  apt:
    description: Install, upgrade or remove Debian packages.
    notes: [It needs no python3-apt., It may read anywhere because deb can name several files.]
    check_mode: true
    options:
      package: {type: list, elements: str, aliases: [name, pkg], description: "Packages, as NAME, NAME=VERSION or NAME>=VERSION; wildcards work."}
      state: {default: present, choices: [absent, build-dep, fixed, latest, present], description: What the packages should be.}
      auto_install_module_deps: {type: bool, default: true, description: "It has no effect, since no Python library is needed."}
      deb: {type: path, description: "A package file on the host, or its URL."}
      upgrade: {default: "no", choices: [dist, full, "no", safe, "yes"], description: Upgrade everything; dist and full may remove packages.}
      update_cache: {type: bool, aliases: [update-cache], description: Fetch the package lists first.}
      cache_valid_time: {type: int, default: 0, description: Fetch the lists if they are older than this many seconds.}
      update_cache_retries: {type: int, default: 5, description: How often to try to fetch the lists.}
      update_cache_retry_max_delay: {type: int, default: 12, description: The longest wait between tries in seconds.}
      purge: {type: bool, default: false, description: Remove configuration files too.}
      default_release: {aliases: [default-release], description: The release to prefer.}
      install_recommends: {type: bool, aliases: [install-recommends], description: Install recommended packages; by default as the host is set up.}
      only_upgrade: {type: bool, default: false, description: Leave out packages that are not installed.}
      autoremove: {type: bool, default: false, description: Remove dependencies that nothing needs.}
      autoclean: {type: bool, default: false, description: Delete cached files that can no longer be downloaded.}
      clean: {type: bool, default: false, description: Delete all cached files.}
      fail_on_autoremove: {type: bool, default: false, description: Fail rather than remove a package.}
      allow_unauthenticated: {type: bool, default: false, aliases: [allow-unauthenticated], description: Accept unsigned packages.}
      allow_downgrade: {type: bool, default: false, aliases: [allow-downgrade, allow_downgrades, allow-downgrades], description: Accept an older version.}
      allow_change_held_packages: {type: bool, default: false, description: Change packages that are on hold.}
      force: {type: bool, default: false, description: "Pass --force-yes, which turns off apt's safety checks."}
      force_apt_get: {type: bool, default: false, description: Upgrade with apt-get even where aptitude is installed.}
      dpkg_options: {default: "force-confdef,force-confold", description: "Options for dpkg, with commas and without dashes."}
      policy_rc_d: {type: int, description: The status of policy-rc.d meanwhile; 101 keeps services from starting.}
      lock_timeout: {type: int, default: 60, description: Seconds to wait for another program's lock.}
    mutually_exclusive: [[deb, package, upgrade]]
    returns:
      cache_updated: Whether the package lists changed.
      cache_update_time: When they last did.
      stdout: What apt-get printed.
      stderr: Its errors and warnings.
    needs:
      read: ["/**"]
      write: ["/usr/sbin/policy-rc.d*"]
      connect: ["*:*"]
      env: [NETRC]
      exec:
        - {argv: [dpkg-query, -W, ...], query: true}
        - {argv: [dpkg-deb, -W, ...], query: true}
        - {argv: [apt-cache, ...], query: true}
        - {argv: [apt-get, --simulate, ...], query: true}
        - {argv: [date, "+%s"], query: true}
        - {argv: [aptitude, --simulate, ...], query: true}
        - {argv: [dpkg, --simulate, ...], query: true}
        - {argv: [dpkg, --print-foreign-architectures], query: true}
        - {argv: [apt-get, ...]}
        - {argv: [aptitude, ...]}
        - {argv: [dpkg, --install, ...]}
        - {argv: [apt-mark, manual, ...]}
    examples: |
      - apt: {name: [nginx, "postgresql=15*"], cache_valid_time: 3600}
