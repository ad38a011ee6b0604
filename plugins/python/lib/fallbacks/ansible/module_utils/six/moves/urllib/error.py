"""Python 3's urllib.error."""

from urllib.error import *  # noqa: F403
