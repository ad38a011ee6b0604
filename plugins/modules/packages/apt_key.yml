modules:
  apt_key:
    description: Add or remove a key that apt trusts.
    notes:
      - It edits the keyrings itself, so the host needs neither apt-key nor gpg.
      - It may read anywhere because file and url can name any file, and a keyring may be a link.
    check_mode: true
    options:
      id: {description: "The key's id or fingerprint; with it, a key that is already there is not fetched."}
      data: {description: "The key itself, as text."}
      file: {type: path, description: A file on the host that holds the key.}
      url: {description: Where to download the key.}
      keyserver: {description: A key server to ask for id.}
      keyring: {type: path, description: The keyring to use in place of apt's own.}
      state: {default: present, choices: [absent, present], description: Whether apt trusts the key.}
      validate_certs: {type: bool, default: true, description: Check the server's certificate.}
    mutually_exclusive: [[data, file, keyserver, url]]
    returns:
      id: "The key's id; key_id, fp and short_id are other forms of it."
      before: The ids of the keys that were trusted.
      after: "The ids of those that now are, if they changed."
    needs:
      read: ["/**"]
      write: [/etc/apt/trusted.gpg, "/etc/apt/trusted.gpg.d/*", "{keyring}"]
      connect: ["*:*"]
      env: [NETRC]
    examples: |
      - apt_key: {url: "https://example.org/archive.asc", keyring: /etc/apt/keyrings/example.gpg}
