filters:
  to_json:
    description: Writes a value as JSON.
    pure: true
  to_nice_json:
    description: Writes a value as indented JSON with sorted keys.
    pure: true
  from_json:
    description: Reads JSON.
    pure: true
  to_yaml:
    description: Writes a value as YAML, with the innermost lists and dicts on one line.
    sees_repeats: true
    pure: true
  to_nice_yaml:
    description: Writes a value as YAML in block style.
    sees_repeats: true
    pure: true
