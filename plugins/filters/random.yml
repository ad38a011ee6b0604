filters:
  random:
    description: Picks an item or a number; a seed makes the pick repeatable.
  shuffle:
    description: Puts items in random order; a seed makes the order repeatable.
    takes_undefined: true
