name: systemd_escape
version: 1.0.0
description: Makes names for systemd units.
filters:
  systemd_escape:
    description: Escapes text for use in a unit's name, as the systemd-escape program does.
    pure: true
    options:
      path: {description: "Treat the text as a path, as a mount unit's name needs.", type: bool, default: false}
    examples: |
      {{ '/srv/my-data' | systemd_escape(path=true) }}.mount
