modules:
  debconf:
    description: Read or set the answers to a Debian package's questions.
    check_mode: true
    options:
      name: {required: true, aliases: [pkg], description: The package.}
      question: {aliases: [selection, setting], description: The question to answer.}
      vtype: {choices: [boolean, error, multiselect, note, password, seen, select, string, text, title], description: The kind of question.}
      value: {type: raw, aliases: [answer], description: The answer; a list for multiselect.}
      unseen: {type: bool, default: false, description: Do not mark the question as seen.}
    required_together: [[question, vtype, value]]
    returns:
      current: "The new answer, or all of them if nothing changed. A password is left out."
      previous: The answers before a change.
    needs:
      exec:
        - {argv: [debconf-show, "{name}"], query: true}
        - {argv: [debconf-get-selections], query: true}
        - {argv: [debconf-set-selections, ...]}
    examples: |
      - debconf: {name: locales, question: locales/default_environment_locale, vtype: select, value: C.UTF-8}
