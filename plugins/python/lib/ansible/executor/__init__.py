"""What callbacks are told of a run."""
