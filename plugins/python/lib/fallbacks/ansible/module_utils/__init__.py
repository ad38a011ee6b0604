"""The little of ansible-core's module_utils that a filter needs."""
