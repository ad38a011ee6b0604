collection: community.general
modules:
  alternatives:
    description: Choose which program a generic name points to.
    check_mode: true
    options:
      name: {required: true, description: The generic name.}
      path: {type: path, required: true, description: The program.}
      link: {type: path, description: "The link that users call; needed for a new name, and on Red Hat."}
      priority: {type: int, description: The rank in automatic mode; 50 for a new program.}
      state: {default: selected, choices: [present, selected, auto, absent], description: "Offer the program, choose it, choose by priority, or withdraw it."}
      subcommands:
        type: list
        elements: dict
        aliases: [slaves]
        description: Links that follow the main one.
        options:
          name: {required: true, description: The generic name.}
          path: {type: path, required: true, description: The file.}
          link: {type: path, required: true, description: The link.}
    needs:
      read: ["{path}"]
      exec:
        - {argv: [update-alternatives, --display, "{name}"], query: true}
        - {argv: [update-alternatives, ...]}
    examples: |
      - alternatives: {name: editor, path: /usr/bin/vim.basic}
