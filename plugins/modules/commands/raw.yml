modules:
  raw:
    description: Run a line through the login shell.
    no_remote_tmp: true
    check_mode: true
    free_form: cmd
    detaches: true
    options:
      cmd: {description: The line to run.}
      executable: {description: The shell to use in place of the login shell.}
    returns:
      rc: The exit status.
      stdout: The standard output.
      stderr: The standard error.
    notes:
      - Over SSH its output is as from a terminal, with stderr in `stdout` and CRLF line ends, unless `usetty` is off. It gets no real terminal.
      - It is skipped in check mode.
    needs:
      shell: It runs the task's own command.
      env: ["*"]
    examples: |
      - raw: cat /etc/os-release
