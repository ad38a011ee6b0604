collection: community.general
modules:
  pacman:
    description: Install, upgrade or remove Arch Linux packages.
    check_mode: true
    options:
      name: {type: list, elements: str, aliases: [package, pkg], description: "Packages, groups, files or URLs."}
      state: {default: present, choices: [absent, installed, latest, present, removed], description: What the packages should be.}
      update_cache: {type: bool, description: Fetch the package lists first.}
      upgrade: {type: bool, description: Upgrade everything.}
      force: {type: bool, default: false, description: "Remove without checking dependencies, and fetch lists that look current."}
      remove_nosave: {type: bool, default: false, description: Keep no copies of a removed package's settings.}
      reason: {choices: [dependency, explicit], description: The reason to record for the packages.}
      reason_for: {default: new, choices: [all, new], description: Record it for every package named or only for new ones.}
      executable: {default: pacman, description: A program that takes pacman's arguments.}
      extra_args: {default: "", description: Further words for an install or a removal.}
      upgrade_extra_args: {default: "", description: Further words for an upgrade.}
      update_cache_extra_args: {default: "", description: Further words for fetching the lists.}
    required_one_of: [[name, update_cache, upgrade]]
    mutually_exclusive: [[name, upgrade]]
    returns:
      packages: The packages that changed.
      cache_updated: Whether the package lists changed.
    needs:
      exec:
        - {argv: [pacman, --noconfirm, ...]}
        - {argv: [pacman, --query, ...], query: true}
        - {argv: [pacman, --sync, --list], query: true}
        - {argv: [pacman, --sync, --groups, --groups], query: true}
        - {argv: [pacman, "--*", --print-format, ...], query: true}
        - {argv: ["{executable}", --noconfirm, ...]}
        - {argv: ["{executable}", --query, ...], query: true}
        - {argv: ["{executable}", --sync, --list], query: true}
        - {argv: ["{executable}", --sync, --groups, --groups], query: true}
        - {argv: ["{executable}", "--*", --print-format, ...], query: true}
    examples: |
      - community.general.pacman: {name: [git, rsync], update_cache: true}
