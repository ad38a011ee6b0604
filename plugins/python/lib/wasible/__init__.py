"""Runs one of Ansible's plugins for each request. Nothing here is relied on: the gate decides."""
