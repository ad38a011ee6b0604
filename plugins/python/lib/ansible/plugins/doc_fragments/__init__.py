"""The options that several plugins share."""
