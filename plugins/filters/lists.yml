filters:
  flatten:
    description: Replaces nested lists by their items.
    pure: true
  zip:
    description: Pairs the items of lists, up to the end of the shortest.
    pure: true
  zip_longest:
    description: Pairs the items of lists, filling in for the shorter ones.
    pure: true
  product:
    description: Lists every way to take one item from each list.
    pure: true
  permutations:
    description: Lists every ordering of a number of the items.
    pure: true
  combinations:
    description: Lists every choice of a number of the items.
    pure: true
