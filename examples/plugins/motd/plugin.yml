name: motd
version: 1.0.0
description: Keeps a framed message of the day.
modules:
  motd:
    description: Keeps a message, in a frame, as the whole of a file.
    check_mode: true
    options:
      path: {description: The file., type: path, required: true}
      message: {description: The text. It may have several lines., required: true}
    needs:
      write: ["{path}"]
    examples: |
      - motd: {path: /etc/motd, message: Managed by wasible}
