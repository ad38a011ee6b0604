"""Python 3's urllib.request."""

from urllib.request import *  # noqa: F403
