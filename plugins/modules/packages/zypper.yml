collection: community.general
modules:
  zypper:
    description: Install, upgrade or remove SUSE packages.
    notes: ["Any zypper command counts as a query, since --dry-run comes after words that the task chooses.", Transactional servers are not supported.]
    check_mode: true
    options:
      name: {type: list, elements: str, required: true, aliases: [pkg], description: "Packages, as NAME or NAME>=VERSION, rpm files or URLs; * for all."}
      state: {default: present, choices: [present, latest, absent, dist-upgrade, installed, removed], description: What the packages should be.}
      type: {default: package, choices: [package, patch, pattern, product, srcpackage, application], description: What the names are.}
      update_cache: {type: bool, default: false, aliases: [refresh], description: Refresh the repositories first.}
      disable_gpg_check: {type: bool, default: false, description: Accept unsigned packages.}
      disable_recommends: {type: bool, default: true, description: Leave out recommended packages.}
      force: {type: bool, default: false, description: Install even what is already there.}
      force_resolution: {type: bool, default: false, description: Let the solver remove what is in the way.}
      oldpackage: {type: bool, default: false, description: Allow an older version; naming a version implies it.}
      allow_vendor_change: {type: bool, default: false, description: "With dist-upgrade, allow a package from another vendor."}
      replacefiles: {type: bool, default: false, description: Overwrite the files of other packages.}
      clean_deps: {type: bool, default: false, description: Remove dependencies that nothing needs.}
      extra_args: {description: Further words after the command.}
      extra_args_precommand: {description: Further words before the command.}
    returns:
      rc: zypper's exit status.
    needs:
      exec: [{argv: [zypper, ...], query: true}]
    examples: |
      - community.general.zypper: {name: [git, rsync]}
