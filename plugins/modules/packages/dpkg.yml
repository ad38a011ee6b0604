modules:
  dpkg_selections:
    description: Hold or release a Debian package. It installs and removes nothing.
    check_mode: true
    options:
      name: {required: true, description: The package.}
      selection: {required: true, choices: [install, hold, deinstall, purge], description: What dpkg should record for it.}
    returns:
      before: The selection that it had.
      after: The selection that it has.
    needs:
      exec:
        - {argv: [dpkg, --get-selections, ...], query: true}
        - {argv: [dpkg, --set-selections]}
    examples: |
      - dpkg_selections: {name: kubelet, selection: hold}
