filters:
  log:
    description: Gives the logarithm, by default the natural one.
    pure: true
  pow:
    description: Raises a number to a power.
    pure: true
  root:
    description: Gives a root, by default the square root.
    pure: true
  human_readable:
    description: Writes a size with a unit such as MB.
    pure: true
  human_to_bytes:
    description: Reads a size with a unit such as MB.
    pure: true
tests:
  nan:
    description: The input is the float that is not a number.
    aliases: [isnan]
    pure: true
