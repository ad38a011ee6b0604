"""ansible-core keeps these classes."""

from ansible.module_utils.compat.version import LooseVersion, StrictVersion, Version

__all__ = ["LooseVersion", "StrictVersion", "Version"]
