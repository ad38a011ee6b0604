filters:
  bool:
    description: Reads yes, on, true and 1 as true, and anything else as false.
    pure: true
  ternary:
    description: Chooses between two values by the truth of the input.
    takes_undefined: true
    pure: true
tests:
  truthy:
    description: The input is true in Python's sense.
    pure: true
  falsy:
    description: The input is false in Python's sense.
    pure: true
  any:
    description: At least one item is true.
    pure: true
  all:
    description: Every item is true.
    pure: true
