"""The base classes of plugins."""
