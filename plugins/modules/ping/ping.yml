modules:
  ping:
    description: Check that the host can be reached and answers.
    read_only: true
    check_mode: true
    options:
      data: {default: pong, description: "The text to return; `crash` fails the task."}
    returns:
      ping: The text of `data`.
    needs:
      read: [/]
    examples: |
      - ping:
