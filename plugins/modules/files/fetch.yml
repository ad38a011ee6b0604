modules:
  fetch:
    description: Bring a file from the host to this machine.
    check_mode: true
    open: true
    notes: [It is skipped in check mode., "As in Ansible, other options such as mode have no effect; it warns of them."]
    needs: {read: ["{src}"], save: [dest]}
    options:
      src: {type: raw, elements: path, login_home: true, description: The file on the host.}
      dest: {type: raw, description: "The folder in which it is saved, as HOST/PATH."}
      flat: {type: bool, default: false, description: "Save it as dest or, if that ends in a slash, directly in dest."}
      fail_on_missing: {type: bool, default: true, description: Fail if src cannot be read.}
      validate_checksum: {type: bool, default: true, description: Fail if the copy differs from src.}
    returns:
      dest: The file that was saved.
      checksum: Its SHA-1.
      md5sum: Its MD5.
    examples: |
      - fetch: {src: /etc/kubernetes/admin.conf, dest: artifacts/, flat: true}
