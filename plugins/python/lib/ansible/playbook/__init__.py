"""What an action sees of its task."""
