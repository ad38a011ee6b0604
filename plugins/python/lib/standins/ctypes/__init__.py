"""No C library can be loaded."""

from wasible.system import absent

__getattr__ = absent.members("ctypes")
