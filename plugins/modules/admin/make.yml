collection: community.general
modules:
  make:
    description: Build a Makefile's targets if they are out of date.
    check_mode: true
    options:
      chdir: {type: path, required: true, description: The folder to run in.}
      target: {description: The target.}
      targets: {type: list, elements: str, description: Several targets.}
      params: {type: dict, description: Variables for the command line.}
      file: {type: path, description: The Makefile.}
      jobs: {type: int, description: How many recipes run at once.}
      make: {type: path, description: The make program.}
    mutually_exclusive: [[target, targets]]
    returns:
      command: The command line.
      stdout: The standard output.
      stderr: The standard error.
    needs:
      exec:
        - {argv: [make, -q, ...], query: true}
        - {argv: [gmake, -q, ...], query: true}
        - {argv: ["{make}", -q, ...], query: true}
        - {argv: [make, ...]}
        - {argv: [gmake, ...]}
        - {argv: ["{make}", ...]}
    examples: |
      - make: {chdir: /srv/app, target: install}
