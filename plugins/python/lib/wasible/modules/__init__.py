"""What lies between a module and Ansible: its arguments and its result."""
