collection: community.general
modules:
  apk:
    description: Install, upgrade or remove Alpine packages.
    notes: [Its commands and output follow apk's manual; they have not been run against apk itself.]
    check_mode: true
    options:
      name: {type: list, elements: str, description: The packages.}
      state: {default: present, choices: [present, absent, latest, installed, removed], description: What the packages should be.}
      update_cache: {type: bool, default: false, description: Fetch the indexes first.}
      upgrade: {type: bool, default: false, description: Upgrade everything.}
      available: {type: bool, default: false, description: "With upgrade, take the repositories' versions even if they are older."}
      no_cache: {type: bool, default: false, description: Keep no indexes or packages on the host.}
      repository: {type: list, elements: str, description: Repositories to use in place of the host's.}
      world: {default: /etc/apk/world, description: The file that lists the packages asked for.}
    required_one_of: [[name, update_cache, upgrade]]
    mutually_exclusive: [[name, upgrade]]
    returns:
      packages: The packages that changed.
    needs:
      read: [/etc/apk/world, "{world}"]
      exec:
        - {argv: [apk, info, ...], query: true}
        - {argv: [apk, version, ...], query: true}
        - {argv: [apk, --simulate, ...], query: true}
        - {argv: [apk, ...]}
    examples: |
      - community.general.apk: {name: [git, rsync], update_cache: true}
