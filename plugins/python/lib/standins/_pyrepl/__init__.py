"""There is no interactive prompt."""
