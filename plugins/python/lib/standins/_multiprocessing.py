"""There are no processes beside the plugin."""

from wasible.system import absent

__getattr__ = absent.members("_multiprocessing")
