"""The version of ansible-core."""

from wasible import generation

__version__ = generation.version()
__author__ = "Ansible, Inc."
