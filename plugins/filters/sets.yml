filters:
  unique:
    description: Keeps the first of equal items.
    pure: true
  union:
    description: Lists the items that are in either list, in the order first seen.
    pure: true
  intersect:
    description: Lists the items that are in both lists, in the order of the first.
    pure: true
  difference:
    description: Lists the items of the first list that the second lacks.
    pure: true
  symmetric_difference:
    description: Lists the items that are in only one of two lists.
    pure: true
tests:
  subset:
    description: Every item is also in the other list.
    aliases: [issubset]
    pure: true
  superset:
    description: The list has every item of the other.
    aliases: [issuperset]
    pure: true
  contains:
    description: The list, dict or text holds the value.
    pure: true
