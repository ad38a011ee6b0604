modules:
  pip:
    description: Install or remove Python packages.
    notes: [It may read anywhere because a virtual environment's programs can be links.]
    check_mode: true
    options:
      name: {type: list, elements: str, description: "Packages, with or without versions, or URLs."}
      version: {description: The version of the one package in name.}
      requirements: {description: A requirements file on the host.}
      state: {default: present, choices: [absent, forcereinstall, latest, present], description: What the packages should be.}
      virtualenv: {type: path, description: A virtual environment to use; it is made if it is missing.}
      virtualenv_command: {type: path, default: virtualenv, description: "The command that makes it, such as python3 -m venv."}
      virtualenv_python: {description: The Python to make it with.}
      virtualenv_site_packages: {type: bool, default: false, description: Let a new one see the system's packages.}
      executable: {type: path, description: The pip to run.}
      extra_args: {description: Further words for pip.}
      editable: {type: bool, default: false, description: Install in editable mode.}
      chdir: {type: path, description: The folder to run in.}
      umask: {description: "The umask to run with, in octal."}
      break_system_packages: {type: bool, default: false, description: Allow changes to a Python that the system manages.}
    required_one_of: [[name, requirements]]
    mutually_exclusive: [[name, requirements], [executable, virtualenv]]
    returns:
      cmd: The command that ran.
      stdout: What it printed.
      stderr: Its errors and warnings.
    needs:
      shell: The task chooses the programs, and only a shell can set their umask.
      read: ["/**"]
      vars: [ansible_python_interpreter]
    examples: |
      - pip: {name: ["django>=5,<6"], virtualenv: /srv/app/env, virtualenv_command: python3 -m venv}
