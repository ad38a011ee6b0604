filters:
  password_hash:
    description: Hashes a password for /etc/shadow, with a random salt unless one is given.
  vault:
    description: Encrypts text in Ansible Vault's format.
  unvault:
    description: Decrypts text in Ansible Vault's format.
    pure: true
