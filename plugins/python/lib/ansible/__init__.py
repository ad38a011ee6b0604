"""The part of Ansible's API that plugins on the controller use, written from its documentation."""
