modules:
  getent:
    description: Read a name service database into the fact `getent_DATABASE`.
    read_only: true
    check_mode: true
    options:
      database: {required: true, description: "The database, such as passwd or hosts."}
      key: {description: The entry to read; all of them if unset.}
      service: {description: "The one source to ask, such as files."}
      split: {description: What separates fields; by default a colon for accounts and spaces otherwise.}
      fail_key: {type: bool, default: true, description: Fail if `key` is not found.}
    returns:
      ansible_facts: Each entry's other fields, by its first.
    needs:
      exec: [{argv: [getent, ...], query: true}]
      facts: [getent_*]
    examples: |
      - getent: {database: passwd, key: root}
