modules:
  rpm_key:
    description: Add or remove a key that rpm trusts.
    notes: ["The host needs no gpg. It may read anywhere because key can be a file:// URL."]
    check_mode: true
    options:
      key: {required: true, description: "A URL, a file on the host or, for a key that rpm has, its id."}
      state: {default: present, choices: [absent, present], description: Whether rpm trusts the key.}
      fingerprint: {type: list, elements: str, description: Refuse a key that has none of these fingerprints.}
      validate_certs: {type: bool, default: true, description: Check the server's certificate.}
    needs:
      read: ["/**"]
      connect: ["*:*"]
      env: [NETRC]
      exec:
        - {argv: [rpm, -q, gpg-pubkey, ...], query: true}
        - {argv: [rpm, --import, ...]}
        - {argv: [rpm, --erase, --allmatches, "gpg-pubkey-*"]}
    examples: |
      - rpm_key: {key: "https://example.org/RPM-GPG-KEY"}
