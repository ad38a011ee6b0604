filters:
  from_yaml:
    description: Reads a YAML document.
    takes_undefined: true
    pure: true
  from_yaml_all:
    description: Reads a stream of YAML documents into a list.
    takes_undefined: true
    pure: true
