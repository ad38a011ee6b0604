modules:
  apt_repository:
    description: Add or remove a one-line apt source.
    notes: ["A ppa: source follows Launchpad's documented API; it has not been run against Launchpad itself."]
    check_mode: true
    options:
      repo: {required: true, description: "A deb or deb-src line, or ppa:OWNER/NAME."}
      state: {default: present, choices: [absent, present], description: Whether apt uses the source.}
      filename: {description: "The file for a new source, without .list; by default it is named after the address."}
      mode: {type: raw, description: The permissions of the files that change.}
      codename: {description: The release to use for a PPA in place of the host's.}
      update_cache: {type: bool, default: true, aliases: [update-cache], description: "Fetch the package lists after a change, and undo it if that fails."}
      update_cache_retries: {type: int, default: 5, description: How often to try to fetch the lists.}
      update_cache_retry_max_delay: {type: int, default: 12, description: The longest wait between tries in seconds.}
      validate_certs: {type: bool, default: true, description: Check Launchpad's certificate.}
      install_python_apt: {type: bool, default: true, description: "Has no effect, as Python is not needed."}
    returns:
      repo: The source.
      sources_added: The files that were made.
      sources_removed: The files that were deleted.
    needs:
      read: [/etc/os-release, /usr/lib/os-release, ~/.netrc]
      write: [/etc/apt/sources.list, /etc/apt/sources.list.d, "/etc/apt/sources.list.d/**", "/etc/apt/trusted.gpg.d/*"]
      connect: ["api.launchpad.net:443", "keyserver.ubuntu.com:443"]
      env: [NETRC]
      exec: [{argv: [apt-get, update, -q]}]
    examples: |
      - apt_repository: {repo: "deb https://example.org/debian stable main", filename: example}
