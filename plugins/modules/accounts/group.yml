modules:
  group:
    description: Create, renumber or remove a group.
    check_mode: true
    options:
      name: {required: true, description: The group's name.}
      state: {default: present, choices: [absent, present], description: Whether the group should exist.}
      gid: {type: int, description: The group's number.}
      gid_min: {type: int, description: The lowest number that a new group may be given.}
      gid_max: {type: int, description: The highest.}
      non_unique: {type: bool, default: false, description: Allow a `gid` that another group has.}
      system: {type: bool, default: false, description: Create a system group.}
      force: {type: bool, default: false, description: Remove the group even if it is a user's primary one.}
      local: {type: bool, default: false, description: Use libuser's tools and ignore directory services.}
    required_if: [[non_unique, true, [gid]]]
    returns:
      name: The group's name.
      gid: The group's number.
      state: The state that the task asked for.
      system: The value of `system`.
    needs:
      read: [/etc/alpine-release]
      write: [/etc/group]
      exec:
        - {argv: [getent, group, ...], query: true}
        - {argv: [grep, -saH, ^, /etc/group], query: true}
        - {argv: [groupadd, ...]}
        - {argv: [groupmod, ...]}
        - {argv: [groupdel, ...]}
        - {argv: [lgroupadd, ...]}
        - {argv: [lgroupmod, ...]}
        - {argv: [lgroupdel, ...]}
        - {argv: [addgroup, ...]}
        - {argv: [delgroup, ...]}
    examples: |
      - group: {name: app, gid: 4200}
