collection: community.general
filters:
  json_query:
    description: Answers a JMESPath query.
    aliases: [ansible.builtin.json_query]
    pure: true
  lists_mergeby:
    description: Merges lists of dicts, matching the dicts by one key.
    pure: true
  dict_kv:
    description: Makes a dict with the input as the value of one key.
    pure: true
  dict:
    description: Makes a dict from a list of pairs.
    pure: true
  groupby_as_dict:
    description: Makes a dict of dicts, keyed by a member that is unique.
    pure: true
  counter:
    description: Counts how often each item occurs.
    pure: true
  version_sort:
    description: Sorts version numbers.
    pure: true
  random_mac:
    description: Completes a MAC address with random bytes.
    aliases: [ansible.builtin.random_mac]
  crc32:
    description: Gives the CRC-32 of text in hexadecimal.
    pure: true
