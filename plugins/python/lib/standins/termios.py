"""No descriptor is a terminal."""

import errno
from typing import NoReturn

from wasible.system import absent

TCSANOW, TCSADRAIN, TCSAFLUSH = range(3)


class error(Exception):
    pass


def tcgetattr(*args: object) -> NoReturn:
    raise error(errno.ENOTTY, "Inappropriate ioctl for device")


tcsetattr = tcdrain = tcflush = tcgetwinsize = tcsetwinsize = tcgetattr
__getattr__ = absent.members("termios")
