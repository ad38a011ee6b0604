filters:
  basename:
    description: Gives the last name of a path.
    pure: true
  dirname:
    description: Gives a path without its last name.
    pure: true
  normpath:
    description: Removes dots and doubled slashes from a path.
    pure: true
  splitext:
    description: Splits a path before its extension.
    pure: true
  path_join:
    description: Joins names into a path.
    pure: true
  commonpath:
    description: Gives the folder that paths share.
    pure: true
  win_basename:
    description: Gives the last name of a Windows path.
    pure: true
  win_dirname:
    description: Gives a Windows path without its last name.
    pure: true
  win_splitdrive:
    description: Splits a Windows path after its drive or share.
    pure: true
tests:
  abs:
    description: The path is absolute.
    aliases: [is_abs]
    pure: true
