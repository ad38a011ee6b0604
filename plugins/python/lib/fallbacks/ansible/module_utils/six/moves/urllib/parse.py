"""Python 3's urllib.parse."""

from urllib.parse import *  # noqa: F403
