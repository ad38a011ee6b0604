modules:
  slurp:
    description: Return a file's content, in base64.
    read_only: true
    check_mode: true
    needs: {read: ["{src}"]}
    options:
      src: {type: path, required: true, aliases: [path], description: The file to read.}
    returns:
      content: The file's bytes in base64.
      encoding: Always base64.
      source: The path that was read.
    examples: |
      - slurp: {src: /etc/hostname}
        register: name
