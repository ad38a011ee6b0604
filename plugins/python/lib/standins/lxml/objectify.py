"""Has only what a plugin needs to compare documents apart from their indentation."""

from wasible.system import absent

from . import etree
from ._nodes import _Element

__getattr__ = absent.members(__name__)


def fromstring(xml: str | bytes) -> _Element:
    """Its elements lack their children as attributes."""
    return etree.fromstring(xml, etree.XMLParser(remove_blank_text=True))
