name: slug
version: 1.0.0
description: Turns a title into a name that is safe in URLs and file names.
filters:
  slug:
    description: Lower-cases text and joins its words.
    pure: true
    options:
      separator: {description: What goes between the words., default: "-"}
    examples: |
      {{ 'Hello World' | slug }}
