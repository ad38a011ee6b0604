"""Ansible's tests, for plugins that call them as functions."""
