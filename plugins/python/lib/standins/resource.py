"""The plugin is no process of the machine's, and so has none of its limits."""

from wasible.system import absent

error = OSError
__getattr__ = absent.members("resource")
