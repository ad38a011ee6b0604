modules:
  tempfile:
    description: Make a private file or folder with a random name.
    needs: {write: ["/**"], env: [TMPDIR]}
    notes: [It may write anywhere because TMPDIR may name any folder.]
    options:
      state: {default: file, choices: [file, directory], description: What to make.}
      path: {type: path, description: "The folder to make it in; by default TMPDIR, or /tmp."}
      prefix: {default: ansible., description: The start of the name.}
      suffix: {default: "", description: The end of the name.}
    returns:
      path: What was made.
    examples: |
      - tempfile: {state: directory}
        register: scratch
