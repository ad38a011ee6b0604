modules:
  fetch:
    description: Bring a file from the host to this machine.
    check_mode: true
    notes: [It is skipped in check mode.]
    needs: {read: ["{src}"], save: [dest]}
    options:
      src: {type: raw, elements: path, description: The file on the host.}
      dest: {type: raw, description: "The folder in which it is saved, as HOST/PATH."}
      flat: {type: bool, default: false, description: "Save it as dest or, if that ends in a slash, directly in dest."}
      fail_on_missing: {type: bool, default: true, description: Fail if src cannot be read.}
      validate_checksum: {type: bool, default: true, description: Fail if the copy differs from src.}
    returns:
      dest: The file that was saved.
      checksum: Its SHA-1.
    examples: |
      - fetch: {src: /etc/kubernetes/admin.conf, dest: artifacts/, flat: true}
