"""There are no mapped files."""

from wasible.system import absent

__getattr__ = absent.members("mmap")

error = OSError
PAGESIZE = ALLOCATIONGRANULARITY = 4096
