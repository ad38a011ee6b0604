modules:
  raw:
    description: Run a line through the login shell.
    no_remote_tmp: true
    free_form: cmd
    detaches: true
    options:
      cmd: {description: The line to run.}
      executable: {description: The shell to use in place of the login shell.}
    returns:
      rc: The exit status.
      stdout: The standard output, unchanged.
      stderr: The standard error, unchanged.
    notes:
      - The command gets no terminal, so lines end in LF and the two streams stay apart.
    needs:
      shell: It runs the task's own command.
      env: ["*"]
    examples: |
      - raw: cat /etc/os-release
