"""Reading files and arguments."""
