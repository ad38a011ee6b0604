collection: community.crypto
modules:
  openssl_privatekey_pipe:
    description: Make a private key in a variable, or check the one that is given.
    notes:
      - &curves Keys of type Ed448 and X448, and those on curves other than secp224r1, secp256r1, secp384r1 and secp521r1, are not made.
      - RSA and DSA keys come from the controller's openssl program, if it has one. Without it, 4096 bits take about half a minute.
    check_mode: true
    no_preconnect: true
    no_remote_tmp: true
    needs:
      controller:
        exec: &generators
          - {argv: [openssl, genrsa, "*"], query: true}
          - {argv: [openssl, dsaparam, -genkey, "*"], query: true}
    required_if: &curve_for_ecc [[type, ECC, [curve]]]
    options:
      <<: &key_options
        type: {default: RSA, choices: [DSA, ECC, Ed25519, Ed448, RSA, X25519, X448], description: The kind of key.}
        size: {type: int, default: 4096, description: The bits of an RSA or DSA key.}
        curve:
          choices: [secp224r1, secp256k1, secp256r1, secp384r1, secp521r1, secp192r1, brainpoolP256r1, brainpoolP384r1, brainpoolP512r1,
            sect163k1, sect163r2, sect233k1, sect233r1, sect283k1, sect283r1, sect409k1, sect409r1, sect571k1, sect571r1]
          description: The curve of an ECC key.
        passphrase: {no_log: true, description: What the key is encrypted with.}
        cipher: {default: auto, description: "With a passphrase it must be auto, which is AES-256."}
        format:
          default: auto_ignore
          choices: [pkcs1, pkcs8, raw, auto, auto_ignore]
          description: The key's form. auto is pkcs1 for the types that have it, and auto_ignore takes an old key in any form.
        format_mismatch: {default: regenerate, choices: [regenerate, convert], description: What to do with a key in another form.}
        regenerate:
          default: full_idempotence
          choices: &policies [never, fail, partial_idempotence, full_idempotence, always]
          description: &policy >-
            What to do with a key that is not as asked: keep it, fail, replace it if it can be read, or replace it in any case.
            always replaces a good key too.
        select_crypto_backend: &backend {default: auto, choices: [auto, cryptography], description: Both mean the same.}
      content: {sensitive: true, description: The key that there is.}
      content_base64: {type: bool, default: false, description: The content is in base64.}
      return_current_key: {type: bool, default: false, description: Return the key even if it is not new.}
    returns:
      privatekey: The key, if it is new or was asked for. A raw one is in base64.
      fingerprint: Sums of the public key, by hash.
    examples: |
      - community.crypto.openssl_privatekey_pipe: {type: Ed25519}
        register: made

  openssl_privatekey:
    extends: file_options
    description: Keep a private key in a file, with mode 0600 unless another is given.
    notes:
      - *curves
      - &openssl RSA and DSA keys come from the host's openssl program, or else the controller's. Without either, 4096 bits take about half a minute.
    check_mode: true
    needs:
      write: ["{path}"]
      owners: true
      exec: *generators
      controller: {exec: *generators}
    required_if: *curve_for_ecc
    options:
      <<: *key_options
      path: &path {type: path, required: true, description: The file.}
      state: &state {default: present, choices: [absent, present], description: Whether the file should be there.}
      force: &force {type: bool, default: false, description: Replace the file even if it will do.}
      backup: &backup {type: bool, default: false, description: Keep a dated copy of a file that is replaced or removed.}
      return_content: &return_content {type: bool, default: false, description: Return what the file holds.}
    returns:
      filename: The path.
      fingerprint: Sums of the public key, by hash.
      privatekey: The key, with return_content. A raw one is in base64.
      backup_file: The copy, if one was made.
    examples: |
      - community.crypto.openssl_privatekey: {path: /etc/ssl/private/web.key, type: ECC, curve: secp256r1}

  openssl_privatekey_info:
    description: Describe a private key.
    check_mode: true
    read_only: true
    needs: {read: ["{path}"]}
    required_one_of: &path_or_content [[path, content]]
    mutually_exclusive: *path_or_content
    options:
      path: {type: path, description: The key's file.}
      content: {no_log: true, description: The key itself.}
      passphrase: {no_log: true, description: What the key is encrypted with.}
      return_private_key_data: {type: bool, default: false, description: Return the secret numbers too.}
      check_consistency: {type: bool, default: false, description: Say whether the two halves belong together.}
      select_crypto_backend: *backend
    returns:
      type: The kind of key.
      public_key: The public key in PEM form.
      public_key_fingerprints: Its sums, by hash.
      public_data: Its size or curve, and its numbers.
      private_data: The secret numbers, if they were asked for.
    examples: |
      - community.crypto.openssl_privatekey_info: {path: /etc/ssl/private/web.key}
        register: key

  openssl_privatekey_convert:
    extends: file_options
    description: Keep a copy of a private key in another form, with mode 0600 unless another is given.
    check_mode: true
    needs:
      read: ["{src_path}"]
      write: ["{dest_path}"]
      owners: true
    required_one_of: &one_source [[src_path, src_content]]
    mutually_exclusive: *one_source
    options:
      src_path: {type: path, description: The key's file.}
      src_content: {no_log: true, description: The key itself.}
      src_passphrase: {no_log: true, description: What it is encrypted with.}
      dest_path: *path
      dest_passphrase: {no_log: true, description: What the copy is encrypted with.}
      format: {required: true, choices: [pkcs1, pkcs8, raw], description: The copy's form.}
      backup: *backup
    returns:
      backup_file: The dated copy of what was replaced, if one was made.
    examples: |
      - community.crypto.openssl_privatekey_convert: {src_path: /etc/ssl/private/web.key, dest_path: /etc/ssl/private/web.p8, format: pkcs8}

  openssl_publickey:
    extends: file_options
    description: Keep the public half of a private key in a file.
    check_mode: true
    needs:
      read: ["{privatekey_path}"]
      write: ["{path}"]
      owners: true
    required_if: [[state, present, [privatekey_path, privatekey_content], true]]
    mutually_exclusive: [[privatekey_path, privatekey_content]]
    options:
      path: *path
      state: *state
      force: *force
      backup: *backup
      return_content: *return_content
      format: {default: PEM, choices: [OpenSSH, PEM], description: The file's form.}
      privatekey_path: &privatekey_path {type: path, description: The private key's file.}
      privatekey_content: &privatekey_content {no_log: true, description: The private key itself.}
      privatekey_passphrase: &privatekey_passphrase {no_log: true, description: What the private key is encrypted with.}
      select_crypto_backend: *backend
    returns:
      filename: The path.
      fingerprint: Sums of the key, by hash.
      publickey: The key, with return_content.
    examples: |
      - community.crypto.openssl_publickey: {path: /etc/ssl/web.pub, privatekey_path: /etc/ssl/private/web.key}

  openssl_publickey_info:
    description: Describe a public key in PEM form.
    check_mode: true
    read_only: true
    needs: {read: ["{path}"]}
    required_one_of: *path_or_content
    mutually_exclusive: *path_or_content
    options:
      path: {type: path, description: The key's file.}
      content: {description: The key itself.}
      select_crypto_backend: *backend
    returns:
      type: The kind of key.
      fingerprints: Its sums, by hash.
      public_data: Its size or curve, and its numbers.
    examples: |
      - community.crypto.openssl_publickey_info: {path: /etc/ssl/web.pub}
        register: key

  openssh_keypair:
    extends: file_options
    description: Keep an SSH key in a file, and its public half in another whose name ends in .pub.
    notes: [The host needs no ssh-keygen., *openssl]
    check_mode: true
    needs:
      write: ["{path}", "{path}.pub"]
      owners: true
      exec: *generators
      controller: {exec: *generators}
    options:
      path: *path
      state: *state
      force: *force
      type: {default: rsa, choices: [rsa, dsa, rsa1, ecdsa, ed25519], description: The kind of key. rsa1 is refused.}
      size: {type: int, description: "Its bits: by default 4096 for rsa, 1024 for dsa and 256 for ecdsa."}
      comment: {description: What follows the public key.}
      passphrase: {no_log: true, description: What the key is encrypted with.}
      regenerate: {default: partial_idempotence, choices: *policies, description: *policy}
      private_key_format: {default: auto, choices: [auto, pkcs1, pkcs8, ssh], description: "The key's form. auto writes ssh, and takes an old key in any."}
      backend:
        default: auto
        choices: [auto, cryptography, opensshbin]
        description: Whose files to match. A private_key_format needs cryptography, which auto means if there is a passphrase.
    returns:
      public_key: The public key, without its comment.
      fingerprint: Its SHA-256 sum, as ssh-keygen shows it.
      comment: Its comment.
    examples: |
      - community.crypto.openssh_keypair: {path: /home/deploy/.ssh/id_ed25519, type: ed25519, owner: deploy}

  openssl_dhparam:
    extends: file_options
    description: Keep Diffie-Hellman parameters in a file.
    notes:
      - They come from the host's openssl program, or else the controller's. Without either, 2048 bits take minutes, and more are refused.
    check_mode: true
    needs:
      write: ["{path}"]
      owners: true
      exec: &dhparam [{argv: [openssl, dhparam, "*"], query: true}]
      controller: {exec: *dhparam}
    options:
      path: *path
      state: *state
      force: *force
      backup: *backup
      return_content: *return_content
      size: {type: int, default: 4096, description: The bits of the prime.}
      select_crypto_backend: {default: auto, choices: [auto, cryptography, openssl], description: All mean the same.}
    returns:
      filename: The path.
      dhparams: The parameters, with return_content.
    examples: |
      - community.crypto.openssl_dhparam: {path: /etc/ssl/dhparams.pem, size: 2048}

  openssl_pkcs12:
    extends: file_options
    description: "Pack a key and certificates into a PKCS #12 archive, or unpack one. The file has mode 0400 unless another is given."
    check_mode: true
    needs:
      read: ["{privatekey_path}", "{certificate_path}", "{other_certificates}", "{src}"]
      write: ["{path}"]
      owners: true
    required_if: [[action, parse, [src]]]
    mutually_exclusive:
      - [privatekey_path, privatekey_content]
      - [certificate_path, certificate_content]
      - [other_certificates, other_certificates_content]
    options:
      path: *path
      state: *state
      force: *force
      backup: *backup
      return_content: *return_content
      action: {default: export, choices: [export, parse], description: "Whether to pack, or to write what src holds in PEM form."}
      src: {type: path, description: The archive to unpack.}
      passphrase: {no_log: true, description: What the archive is encrypted with.}
      friendly_name: {aliases: [name], description: The name of the key and its certificate. Packing needs one.}
      privatekey_path: *privatekey_path
      privatekey_content: *privatekey_content
      privatekey_passphrase: *privatekey_passphrase
      certificate_path: {type: path, description: The file of the key's certificate.}
      certificate_content: {description: That certificate itself.}
      other_certificates: {type: list, elements: path, aliases: [ca_certificates], description: The files of further certificates.}
      other_certificates_content: {type: list, elements: str, description: Further certificates themselves.}
      other_certificates_parse_all: {type: bool, default: false, description: "Take every certificate of each, and not only the first."}
      encryption_level: {default: auto, choices: [auto, compatibility2022], description: "AES-256, or the triple DES that old programs read."}
      iter_size: {type: int, description: The rounds of key stretching for compatibility2022; 50000 by default.}
      maciter_size: {type: int, description: "It has no effect, as in Ansible."}
      select_crypto_backend: *backend
    returns:
      filename: The path.
      pkcs12: The file in base64, with return_content.
    examples: |
      - community.crypto.openssl_pkcs12:
          path: /etc/ssl/private/web.p12
          friendly_name: web
          privatekey_path: /etc/ssl/private/web.key
          certificate_path: /etc/ssl/web.crt
