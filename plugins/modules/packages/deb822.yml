modules:
  deb822_repository:
    description: Add or remove an apt source in a .sources file.
    notes: ["It may read anywhere because signed_by can be a file:// URL."]
    check_mode: true
    options:
      name: {required: true, description: "The source's name, which names its file too."}
      state: {default: present, choices: [absent, present], description: absent also removes a downloaded key.}
      install_python_debian: {type: bool, default: false, description: "It has no effect, since no Python library is needed."}
      mode: {type: raw, default: "0644", description: The file's permissions.}
      types: {type: list, elements: str, default: [deb], choices: [deb, deb-src], description: "Binary packages, sources or both."}
      uris: {type: list, elements: str, description: The archive's addresses.}
      suites: {type: list, elements: str, description: "Releases, or a path that ends in a slash."}
      components: {type: list, elements: str, description: "Parts of the archive, such as main."}
      architectures: {type: list, elements: str, description: The architectures to fetch.}
      languages: {type: list, elements: str, description: The translations to fetch.}
      targets: {type: list, elements: str, description: The kinds of index to fetch.}
      signed_by: {description: "The key: a file on the host, a URL, fingerprints or the key's text."}
      enabled: {type: bool, description: Whether apt uses the source.}
      trusted: {type: bool, description: Use the source even if it is unsigned.}
      allow_insecure: {type: bool, description: Fetch from an unsigned archive.}
      allow_weak: {type: bool, description: Accept weak signatures.}
      allow_downgrade_to_insecure: {type: bool, description: Accept an archive that is no longer signed.}
      by_hash: {type: bool, description: Fetch indexes by their checksum.}
      pdiffs: {type: bool, description: Fetch changes to indexes and not whole ones.}
      check_date: {type: bool, description: Refuse an index from the future.}
      check_valid_until: {type: bool, description: Refuse an index that has run out.}
      date_max_future: {type: int, description: How many seconds ahead an index may be.}
      inrelease_path: {description: Where the InRelease file is.}
    returns:
      repo: The file's text.
      dest: Its path.
      key_filename: The path of a downloaded key.
    needs:
      read: ["/**"]
      write: [/etc/apt/sources.list.d, "/etc/apt/sources.list.d/*", /etc/apt/keyrings, "/etc/apt/keyrings/*"]
      connect: ["*:*"]
      env: [NETRC]
    examples: |
      - deb822_repository:
          name: example
          uris: https://example.org/debian
          suites: stable
          components: main
          signed_by: https://example.org/archive.asc
