modules:
  command:
    description: Run a program, with no shell.
    check_mode: true
    free_form: cmd
    detaches: true
    options:
      cmd: {description: "The command, split into words as a shell would."}
      expand_argument_vars: {type: bool, default: true, description: "Replace $NAME and a leading ~ in each word."}
      executable: {description: Ignored with a warning; use the shell module.}
      argv: {type: list, elements: str, description: The command as a list of words; in place of `cmd`.}
      chdir: {type: path, description: The folder to run in.}
      creates: {type: path, description: Do not run if a file matches this pattern.}
      removes: {type: path, description: Run only if a file matches this pattern.}
      stdin: {description: Text for the standard input.}
      stdin_add_newline: {type: bool, default: true, description: End `stdin` with a newline.}
      strip_empty_ends: {type: bool, default: true, description: Drop the line ends that close the output.}
      warn: {type: bool, description: Accepted for older playbooks; it has no effect.}
    returns:
      cmd: The command.
      rc: The exit status, or minus the signal that ended the command.
      stdout: The standard output.
      stderr: The standard error.
      start: When the command started, in the host's time zone.
      end: When it ended.
      delta: How long it took.
    needs:
      shell: It runs the task's own command.
      write: ["**"] # the job folder of an async task is a setting
      env: ["*"]
      vars: [ansible_async_dir]
      controller: {env: [ANSIBLE_ASYNC_DIR]}
    examples: |
      - command: make install chdir=/srv/app creates=/usr/local/bin/app
  shell:
    description: Run text through a shell.
    check_mode: true
    free_form: cmd
    detaches: true
    options:
      cmd: {description: The text to run.}
      expand_argument_vars: {type: bool, description: Refused; the shell does its own expansion.}
      executable: {default_from: ansible_shell_executable, description: The shell to use in place of /bin/sh.}
      argv: {type: list, elements: str, description: The command as a list of words; in place of `cmd`.}
      chdir: {type: path, description: The folder to run in.}
      creates: {type: path, description: Do not run if a file matches this pattern.}
      removes: {type: path, description: Run only if a file matches this pattern.}
      stdin: {description: Text for the standard input.}
      stdin_add_newline: {type: bool, default: true, description: End `stdin` with a newline.}
      strip_empty_ends: {type: bool, default: true, description: Drop the line ends that close the output.}
      warn: {type: bool, description: Accepted for older playbooks; it has no effect.}
    returns:
      cmd: The command.
      rc: The exit status, or minus the signal that ended the command.
      stdout: The standard output.
      stderr: The standard error.
      start: When the command started, in the host's time zone.
      end: When it ended.
      delta: How long it took.
    needs:
      shell: It runs the task's own command.
      write: ["**"] # the job folder of an async task is a setting
      env: ["*"]
      vars: [ansible_async_dir, ansible_shell_executable]
      controller: {env: [ANSIBLE_ASYNC_DIR]}
    examples: |
      - shell: sort names | uniq > unique-names
        args: {chdir: /srv/app}
