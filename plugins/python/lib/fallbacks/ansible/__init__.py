"""Only module_utils is looked for here."""
