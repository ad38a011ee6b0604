"""Ansible's filters, for plugins that call them as functions."""
