filters:
  urlsplit:
    description: Gives the parts of a URL, or one of them.
    pure: true
  urldecode:
    description: Decodes the percent escapes and plus signs of a URL.
    pure: true
tests:
  uri:
    description: The text is a URI, perhaps of one of the schemes given.
    pure: true
  url:
    description: The text is a URL, perhaps of one of the schemes given.
    pure: true
  urn:
    description: The text is a URN.
    pure: true
