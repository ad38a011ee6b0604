collection: community.crypto
modules:
  openssl_csr_pipe:
    description: Make a certificate signing request in a variable, or check the one that is given.
    check_mode: true
    needs: {read: ["{privatekey_path}"]}
    required_one_of: [[privatekey_path, privatekey_content]]
    required_together: &request_together [[authority_cert_issuer, authority_cert_serial_number]]
    mutually_exclusive: &request_exclusive [[privatekey_path, privatekey_content], [subject, subject_ordered]]
    options:
      <<: &request_options
        <<: &key_options
          privatekey_path: {type: path, description: The private key's file.}
          privatekey_content: {no_log: true, description: The private key itself.}
          privatekey_passphrase: {no_log: true, description: What the private key is encrypted with.}
          select_crypto_backend: &backend {default: auto, choices: [auto, cryptography], description: Both mean the same.}
        digest: &digest {default: sha256, description: "The signature's hash: sha256, sha384 or sha512."}
        version: {type: int, default: 1, choices: [1], description: There is only one.}
        subject: {type: dict, description: "Attributes of the subject, each with a value or a list of them."}
        subject_ordered: {type: list, elements: dict, description: "The same, one to a dict, where their order matters."}
        country_name: {aliases: [C, countryName], description: The subject's C.}
        state_or_province_name: {aliases: [ST, stateOrProvinceName], description: The subject's ST.}
        locality_name: {aliases: [L, localityName], description: The subject's L.}
        organization_name: {aliases: [O, organizationName], description: The subject's O.}
        organizational_unit_name: {aliases: [OU, organizationalUnitName], description: The subject's OU.}
        common_name: {aliases: [CN, commonName], description: The subject's CN.}
        email_address: {aliases: [E, emailAddress], description: The subject's emailAddress.}
        subject_alt_name:
          type: list
          elements: str
          aliases: [subjectAltName]
          description: "Further names, each after DNS:, IP:, email:, URI:, RID:, dirName: or otherName:."
        subject_alt_name_critical: {<<: &critical {type: bool, default: false, description: Mark that extension as critical.}, aliases: [subjectAltName_critical]}
        use_common_name_for_san: {type: bool, default: true, aliases: [useCommonNameForSAN], description: "Without further names, make the CN one."}
        key_usage: {type: list, elements: str, aliases: [keyUsage], description: "What the key may do, such as digitalSignature."}
        key_usage_critical: {<<: *critical, aliases: [keyUsage_critical]}
        extended_key_usage: {type: list, elements: str, aliases: [extKeyUsage, extendedKeyUsage], description: "Its purposes, such as serverAuth, or their OIDs."}
        extended_key_usage_critical: {<<: *critical, aliases: [extKeyUsage_critical, extendedKeyUsage_critical]}
        basic_constraints: {type: list, elements: str, aliases: [basicConstraints], description: "CA:TRUE or CA:FALSE, and pathlen:N."}
        basic_constraints_critical: {<<: *critical, aliases: [basicConstraints_critical]}
        ocsp_must_staple: {type: bool, default: false, aliases: [ocspMustStaple], description: Demand that servers staple an OCSP answer.}
        ocsp_must_staple_critical: {<<: *critical, aliases: [ocspMustStaple_critical]}
        name_constraints_permitted: {type: list, elements: str, description: The names that a CA may sign for.}
        name_constraints_excluded: {type: list, elements: str, description: Those that it may not.}
        name_constraints_critical: *critical
        create_subject_key_identifier: {type: bool, default: false, description: Derive the subject key identifier from the key.}
        subject_key_identifier: {description: "That identifier, in hexadecimal with colons."}
        authority_key_identifier: {description: "The identifier of the issuer's key, in hexadecimal with colons."}
        authority_cert_issuer: {type: list, elements: str, description: The names of the issuer's issuer.}
        authority_cert_serial_number: {type: int, description: The serial number of the issuer's certificate.}
        crl_distribution_points:
          type: list
          elements: dict
          description: Where revocations are published.
          mutually_exclusive: [[full_name, relative_name]]
          options:
            full_name: {type: list, elements: str, description: "The list's names, such as URI:https://example.org/ca.crl."}
            relative_name: {type: list, elements: str, description: Its name below its issuer's.}
            crl_issuer: {type: list, elements: str, description: The names of its issuer.}
            reasons:
              type: list
              elements: str
              choices: [key_compromise, ca_compromise, affiliation_changed, superseded, cessation_of_operation, certificate_hold,
                privilege_withdrawn, aa_compromise]
              description: The reasons that it covers.
      content: {description: The request that there is.}
    returns:
      csr: The request.
    examples: |
      - community.crypto.openssl_csr_pipe: {privatekey_path: /etc/ssl/private/web.key, common_name: example.org}
        register: request

  openssl_csr:
    extends: file_options
    description: Keep a certificate signing request in a file.
    check_mode: true
    needs:
      read: ["{privatekey_path}"]
      write: ["{path}"]
      owners: true
    required_if: [[state, present, [privatekey_path, privatekey_content], true]]
    required_together: *request_together
    mutually_exclusive: *request_exclusive
    options:
      <<: *request_options
      path: &path {type: path, required: true, description: The file.}
      state: &state {default: present, choices: [absent, present], description: Whether the file should be there.}
      force: &force {type: bool, default: false, description: Make a new one even if the old will do.}
      backup: &backup {type: bool, default: false, description: Keep a dated copy of a file that is replaced or removed.}
      return_content: &return_content {type: bool, default: false, description: Return what the file holds.}
    returns:
      filename: The path.
      csr: The request, with return_content.
    examples: |
      - community.crypto.openssl_csr:
          path: /etc/ssl/web.csr
          privatekey_path: /etc/ssl/private/web.key
          subject_alt_name: ["DNS:example.org", "IP:192.0.2.1"]

  openssl_csr_info:
    description: Describe a certificate signing request.
    check_mode: true
    read_only: true
    needs: {read: ["{path}"]}
    required_one_of: &path_or_content [[path, content]]
    mutually_exclusive: *path_or_content
    options: &info_options
      path: {type: path, description: The file.}
      content: {description: What it would hold.}
      name_encoding: &name_encoding {default: ignore, choices: [ignore, idna, unicode], description: How to show international domain names.}
      select_crypto_backend: *backend
    returns:
      subject: The subject's attributes.
      subject_alt_name: Its further names. Each other extension has a key too.
      public_key: The key in PEM form.
      signature_valid: Whether the request was signed with that key.
    examples: |
      - community.crypto.openssl_csr_info: {path: /etc/ssl/web.csr}
        register: request

  x509_certificate_pipe:
    description: Make a certificate in a variable, or check the one that is given.
    check_mode: true
    needs: &certificate_needs
      read: ["{privatekey_path}", "{csr_path}", "{ownca_path}", "{ownca_privatekey_path}"]
      exec: &clock [{argv: [date, "+%s"], query: true}]
    mutually_exclusive: &certificate_exclusive
      - [csr_path, csr_content]
      - [privatekey_path, privatekey_content]
      - [ownca_path, ownca_content]
      - [ownca_privatekey_path, ownca_privatekey_content]
    options:
      <<: &certificate_options
        <<: *key_options
        force: *force
        csr_path: {type: path, description: The request's file. A self-signed certificate needs none.}
        csr_content: {description: The request itself.}
        ignore_timestamps: {type: bool, default: true, description: "Keep a certificate whose dates differ, even one that has expired."}
        selfsigned_version: &version {type: int, default: 3, choices: [3], description: There is only one.}
        selfsigned_digest: *digest
        selfsigned_not_before:
          <<: &not_before {default: "+0s", description: "When it begins: a time such as 20300131120000Z, or one from now such as -1d."}
          aliases: [selfsigned_notBefore]
        selfsigned_not_after:
          <<: &not_after {default: "+3650d", description: "When it ends, in the same forms."}
          aliases: [selfsigned_notAfter]
        selfsigned_create_subject_key_identifier: &key_identifier
          default: create_if_not_provided
          choices: [create_if_not_provided, always_create, never_create]
          description: When to derive the subject key identifier from the key.
        ownca_path: {type: path, description: The file of the CA's certificate.}
        ownca_content: {description: That certificate itself.}
        ownca_privatekey_path: {type: path, description: The file of the CA's key.}
        ownca_privatekey_content: {no_log: true, description: That key itself.}
        ownca_privatekey_passphrase: {no_log: true, description: What it is encrypted with.}
        ownca_version: *version
        ownca_digest: *digest
        ownca_not_before: *not_before
        ownca_not_after: *not_after
        ownca_create_subject_key_identifier: *key_identifier
        ownca_create_authority_key_identifier: {type: bool, default: true, description: Name the CA's key in the certificate.}
      provider: {required: true, choices: [ownca, selfsigned], description: Who signs it.}
      content: {description: The certificate that there is.}
    returns:
      certificate: The certificate.
    examples: |
      - community.crypto.x509_certificate_pipe: {provider: selfsigned, privatekey_path: /etc/ssl/private/web.key}
        register: made

  x509_certificate:
    extends: file_options
    aliases: [openssl_certificate, community.crypto.openssl_certificate]
    description: Keep a certificate in a file, signed with its own key or by your own CA.
    check_mode: true
    needs: {<<: *certificate_needs, write: ["{path}"], owners: true}
    required_if: [[state, present, [provider]]]
    mutually_exclusive: *certificate_exclusive
    options:
      <<: *certificate_options
      path: *path
      state: *state
      backup: *backup
      return_content: *return_content
      provider: {choices: [acme, ownca, selfsigned], description: Who signs it. acme is refused.}
      entrust_not_after: {description: "For a provider that is gone. Older roles give it with any provider, where it means nothing."}
      acme_accountkey_path: &acme {type: path, description: "For acme, which is refused."}
      acme_challenge_path: *acme
      acme_chain: {<<: *acme, type: bool, default: false}
      acme_directory: {<<: *acme, type: str}
    returns:
      filename: The path.
      certificate: The certificate, with return_content.
      notAfter: When it ends.
      serial_number: Its serial number.
    examples: |
      - community.crypto.x509_certificate:
          path: /etc/ssl/web.crt
          provider: ownca
          csr_path: /etc/ssl/web.csr
          ownca_path: /etc/ssl/ca.crt
          ownca_privatekey_path: /etc/ssl/private/ca.key

  x509_certificate_info:
    aliases: [openssl_certificate_info, community.crypto.openssl_certificate_info]
    description: Describe a certificate in PEM or DER form.
    check_mode: true
    read_only: true
    needs: {read: ["{path}"], exec: *clock}
    required_one_of: *path_or_content
    mutually_exclusive: *path_or_content
    options:
      <<: *info_options
      valid_at: {type: dict, description: "Times by name, such as +30d or 20300131120000Z."}
    returns:
      subject: The subject's attributes, and issuer those of the issuer.
      subject_alt_name: Its further names. Each other extension has a key too.
      not_after: When it ends, and not_before when it begins.
      expired: Whether it has ended.
      valid_at: Whether it holds at each of the times.
      fingerprints: Its sums, by hash.
    examples: |
      - community.crypto.x509_certificate_info: {path: /etc/ssl/web.crt, valid_at: {next_month: +30d}}
        register: certificate

  x509_crl:
    extends: file_options
    description: Keep a certificate revocation list in a file.
    notes: [It may read anywhere because each revoked certificate may have a path.]
    check_mode: true
    needs: {read: ["/**"], write: ["{path}"], owners: true, exec: *clock}
    required_if:
      - [state, present, [privatekey_path, privatekey_content], true]
      - [state, present, [issuer, issuer_ordered], true]
      - [state, present, [next_update, revoked_certificates]]
    mutually_exclusive: [[privatekey_path, privatekey_content], [issuer, issuer_ordered]]
    options:
      privatekey_path: {type: path, description: The file of the CA's key.}
      privatekey_content: {no_log: true, description: That key itself.}
      privatekey_passphrase: {no_log: true, description: What it is encrypted with.}
      path: *path
      state: *state
      force: *force
      backup: *backup
      return_content: *return_content
      digest: *digest
      name_encoding: *name_encoding
      format: {default: pem, choices: [pem, der], description: The file's form.}
      crl_mode: {default: generate, choices: [generate, update], description: "Whether the list has only these entries, or keeps its others."}
      issuer: {type: dict, description: "Attributes of the issuer, each with a value or a list of them."}
      issuer_ordered: {type: list, elements: dict, description: "The same, one to a dict, where their order matters."}
      last_update: *not_before
      next_update: {description: "When the next list is due, in the same forms."}
      ignore_timestamps: {type: bool, default: false, description: Keep a list whose times of update and revocation differ.}
      serial_numbers: {default: integer, choices: [integer, hex-octets], description: How the entries give theirs.}
      revoked_certificates:
        type: list
        elements: dict
        description: The entries.
        required_one_of: &one_certificate [[path, content, serial_number]]
        mutually_exclusive: *one_certificate
        options:
          path: {type: path, description: The certificate's file.}
          content: {description: The certificate itself.}
          serial_number: {type: raw, description: Its serial number.}
          revocation_date: {default: "+0s", description: When it was revoked.}
          issuer: {type: list, elements: str, description: The names of its issuer.}
          issuer_critical: *critical
          reason:
            choices: [unspecified, key_compromise, ca_compromise, affiliation_changed, superseded, cessation_of_operation, certificate_hold,
              privilege_withdrawn, aa_compromise, remove_from_crl]
            description: Why it was revoked.
          reason_critical: *critical
          invalidity_date: {description: Since when it is not to be trusted.}
          invalidity_date_critical: *critical
    returns:
      filename: The path.
      revoked_certificates: The entries.
      crl: The list, with return_content. One in DER is in base64.
    examples: |
      - community.crypto.x509_crl:
          path: /etc/ssl/ca.crl
          privatekey_path: /etc/ssl/private/ca.key
          issuer: {CN: Our CA}
          next_update: +30d
          revoked_certificates: [{path: /etc/ssl/old.crt}]

  x509_crl_info:
    description: Describe a certificate revocation list.
    check_mode: true
    read_only: true
    needs: {read: ["{path}"]}
    required_one_of: *path_or_content
    mutually_exclusive: *path_or_content
    options:
      path: {type: path, description: The file.}
      content: {description: "The list itself, in PEM or base64."}
      name_encoding: *name_encoding
      list_revoked_certificates: {type: bool, default: true, description: Return the entries too.}
    returns:
      issuer: The issuer's attributes.
      next_update: When the next list is due.
      revoked_certificates: The entries.
    examples: |
      - community.crypto.x509_crl_info: {path: /etc/ssl/ca.crl}
        register: revoked

  get_certificate:
    description: Describe the certificate that a TLS server shows to the host.
    needs:
      connect: ["{host}:{port}", "{proxy_host}:*"]
      read: ["{ca_cert}", /etc/ssl/certs/ca-certificates.crt, /etc/pki/tls/cert.pem, /etc/ssl/cert.pem, /etc/ssl/ca-bundle.pem]
      exec: *clock
    options:
      host: {required: true, description: The server's name or address.}
      port: {type: int, required: true, description: Its port.}
      server_name: {description: "The name to ask for, in place of host."}
      ca_cert: {type: path, description: A file of authorities. The certificate must come from one of them; its names are not checked.}
      proxy_host: {description: An HTTP proxy to go through.}
      proxy_port: {type: int, default: 8080, description: Its port.}
      starttls: {choices: [mysql], description: The protocol in which to ask for TLS first.}
      timeout: {type: int, default: 10, description: The seconds to wait for each answer.}
      asn1_base64: {type: bool, default: true, description: Give the extensions' values in base64.}
      get_certificate_chain: {type: bool, default: false, description: Return the issuers' certificates too.}
      ciphers: {type: list, elements: str, unsupported: "OpenSSL's cipher lists are not read; leave it out, or run openssl s_client", description: Must be left out.}
      tls_ctx_options: {type: list, elements: raw, unsupported: "OpenSSL's flags are not read; leave it out, or run openssl s_client", description: Must be left out.}
      select_crypto_backend: *backend
    returns:
      cert: The certificate in PEM form.
      subject: The subject's attributes, and issuer those of the issuer.
      not_after: When it ends, and not_before when it begins.
      expired: Whether it has ended.
      unverified_chain: All that the server has sent, with get_certificate_chain.
      verified_chain: The way from the certificate to its authority, with get_certificate_chain.
    examples: |
      - community.crypto.get_certificate: {host: example.org, port: 443}
        register: served
