"""Callbacks tell handlers from other tasks by this class."""

from wasible.callbacks.playbook import Handler as Handler
