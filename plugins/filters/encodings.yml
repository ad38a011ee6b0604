filters:
  b64encode:
    description: Encodes text in Base64.
    pure: true
  b64decode:
    description: Decodes Base64.
    pure: true
  hash:
    description: Gives a digest in hexadecimal, by default SHA-1.
    pure: true
  md5:
    description: Gives the MD5 digest in hexadecimal.
    pure: true
  sha1:
    description: Gives the SHA-1 digest in hexadecimal.
    pure: true
  checksum:
    description: Gives the digest that the copy and stat modules report.
    pure: true
  to_uuid:
    description: Derives a version 5 UUID from text.
    pure: true
