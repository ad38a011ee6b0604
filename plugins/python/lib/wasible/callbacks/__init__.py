"""What a callback is given, and what it displays."""
