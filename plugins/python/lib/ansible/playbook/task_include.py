"""Callbacks tell includes from other tasks by this class."""

from wasible.callbacks.playbook import TaskInclude as TaskInclude
