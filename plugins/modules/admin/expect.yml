modules:
  expect:
    description: Run a command on a terminal and answer its prompts.
    options:
      command: {required: true, description: "The command, split into words as a shell would."}
      responses: {type: dict, required: true, description: "An answer, or a list of answers in turn, for each regular expression."}
      timeout: {type: raw, description: "Seconds to wait for the next prompt or the end; 30 if unset, and no limit if null."}
      echo: {type: bool, default: false, description: Show the answers in the output.}
      chdir: {type: path, description: The folder to run in.}
      creates: {type: path, description: Do not run if this file exists.}
      removes: {type: path, description: Run only if this file exists.}
    returns:
      rc: The exit status; null if a timeout killed the command.
      stdout: All that the terminal showed.
    notes:
      - The host needs the program `script`, from util-linux or BusyBox, and no Python.
    needs:
      shell: It runs the task's own command.
      read: ["**"]
    examples: |
      - expect:
          command: /opt/app/configure
          responses: {"Licence key:": "{{ key }}"}
