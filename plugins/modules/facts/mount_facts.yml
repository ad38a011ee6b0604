modules:
  mount_facts:
    description: Gather facts about what is mounted, and what fstab would mount.
    read_only: true
    check_mode: true
    options:
      devices: {type: list, elements: str, description: Keep the mounts whose device matches one of these patterns.}
      fstypes: {type: list, elements: str, description: Keep those whose type matches one of these.}
      sources:
        type: list
        elements: str
        description: "Files in fstab's format; mount, for the program; dynamic, static, or all, which is the default."
      mount_binary: {default: mount, description: The program to ask where no table of mounts can be read.}
      timeout: {type: float, description: Seconds to wait for each mount.}
      on_timeout: {default: error, choices: [error, warn, ignore], description: What to do about one that does not answer.}
      include_aggregate_mounts: {type: bool, description: "Also list every entry, in aggregate_mounts."}
    returns:
      ansible_facts: "mount_points has the first entry for each mount point, with its device, type, options and sizes."
    notes:
      - The tables of Solaris and AIX are not read.
    needs:
      shell: It runs the program that mount_binary names.
      read: ["**"]
      facts: [mount_points, aggregate_mounts]
    examples: |
      - mount_facts: {fstypes: ["ext*", xfs]}
