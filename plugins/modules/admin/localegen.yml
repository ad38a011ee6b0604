collection: community.general
modules:
  locale_gen:
    description: Build or remove locales through /etc/locale.gen.
    check_mode: true
    options:
      name: {type: list, elements: str, required: true, description: "The locales, such as en_GB.UTF-8."}
      state: {default: present, choices: [absent, present], description: Whether they should be built.}
    needs:
      read: [/usr/share/i18n/SUPPORTED]
      write: [/etc/locale.gen]
      exec:
        - {argv: [locale, -a], query: true}
        - {argv: [locale-gen]}
    examples: |
      - locale_gen: {name: en_GB.UTF-8}
