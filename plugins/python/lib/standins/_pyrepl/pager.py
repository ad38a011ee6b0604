"""There is no pager. pydoc imports one, and libraries import pydoc to read docstrings."""

from wasible.system import absent

__getattr__ = absent.members("pydoc")
