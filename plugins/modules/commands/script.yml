modules:
  script:
    description: Copy a script from the controller and run it.
    check_mode: true
    free_form: cmd
    detaches: true
    options:
      cmd: {description: "The script's path, then its arguments as shell text."}
      chdir: {description: The folder to run in; an absolute path.}
      creates: {description: Skip the task if this file exists.}
      removes: {description: Skip the task unless this file exists.}
      executable: {description: The interpreter to hand the script to.}
      decrypt: {type: bool, default: true, description: Decrypt a script that is a vault.}
    returns:
      rc: The exit status.
      stdout: The standard output.
      stderr: The standard error.
    notes:
      - Over SSH its output is as from a terminal, with stderr in `stdout` and CRLF line ends, unless `usetty` is off. It gets no real terminal.
    needs:
      shell: It runs the task's own script.
      source: [cmd]
      read: ["{creates}", "{removes}"]
    examples: |
      - script: prepare.sh --quick creates=/srv/app/ready
