modules:
  raw:
    description: Run a line through the login shell.
    no_remote_tmp: true
    no_preconnect: true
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
      - It puts nothing on the host, and without `become` it needs no `/bin/sh` there. With both `become` and `no_log` it runs as other commands do, to stay out of sudo's logs.
      - Over SSH it gets a terminal, so stderr is in `stdout` and lines end in CRLF, unless `usetty` is off.
      - As in Ansible, the `environment` keyword does not reach it.
      - It is skipped in check mode.
    needs:
      shell: It runs the task's own command.
    examples: |
      - raw: cat /etc/os-release
