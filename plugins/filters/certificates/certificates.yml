collection: community.crypto
filters:
  x509_certificate_info:
    description: Describes a certificate in PEM form, as the module of this name does.
  openssl_csr_info:
    description: Describes a certificate signing request in PEM form, as the module of this name does.
    pure: true
  openssl_privatekey_info:
    description: Describes a private key in PEM form, as the module of this name does.
  openssl_publickey_info:
    description: Describes a public key in PEM form, as the module of this name does.
    pure: true
  x509_crl_info:
    description: Describes a certificate revocation list, as the module of this name does.
    pure: true
  split_pem:
    description: Lists the PEM blocks in a text.
    pure: true
  parse_serial:
    description: Reads a serial number such as 11:22:33 as an integer.
    pure: true
  to_serial:
    description: Writes an integer as a serial number such as 11:22:33.
    pure: true
