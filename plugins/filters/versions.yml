tests:
  version:
    description: Compares two version numbers.
    aliases: [version_compare]
    pure: true
