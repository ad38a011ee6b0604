filters:
  combine:
    description: Merges dicts, with later ones winning.
    pure: true
  dict2items:
    description: Turns a dict into a list of keys and values.
    pure: true
  items2dict:
    description: Turns a list of keys and values into a dict.
    pure: true
  subelements:
    description: Pairs each dict with every item of a list inside it.
    pure: true
  rekey_on_member:
    description: Makes a dict of dicts, keyed by one of their members.
    pure: true
