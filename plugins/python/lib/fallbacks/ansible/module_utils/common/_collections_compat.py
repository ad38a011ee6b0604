"""The old home of collections.abc."""

from collections.abc import *  # noqa: F403
