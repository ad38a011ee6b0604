"""What plugins use of Ansible's YAML."""
