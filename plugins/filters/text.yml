filters:
  quote:
    description: Quotes text as one word for a POSIX shell.
    pure: true
  split:
    description: Splits text at a separator, or at white space.
    pure: true
  comment:
    description: Turns text into a comment in the style of a language.
    pure: true
