"""XML's rules for names and text."""

import re
from typing import NamedTuple


class Namespace(NamedTuple):
    prefix: str | None
    uri: str


class Name(NamedTuple):
    namespace: Namespace | None
    local: str

    @property
    def uri(self) -> str:
        return self.namespace.uri if self.namespace else ""

    @property
    def written(self) -> str:
        return f"{self.namespace.prefix}:{self.local}" if self.namespace and self.namespace.prefix else self.local

    @property
    def full(self) -> str:
        return f"{{{self.uri}}}{self.local}" if self.uri else self.local


XML = Namespace("xml", "http://www.w3.org/XML/1998/namespace")
BLANKS = " \t\r\n"
NAME = r"[^\W\d][\w.\-\xb7\u0300-\u036f]*"
USUAL_PREFIXES = {
    "http://www.w3.org/1999/xhtml": "html", "http://www.w3.org/1999/XSL/Transform": "xsl", "http://www.w3.org/1999/02/22-rdf-syntax-ns#": "rdf",
    "http://schemas.xmlsoap.org/wsdl/": "wsdl", "http://www.w3.org/2001/XMLSchema": "xs", "http://www.w3.org/2001/XMLSchema-instance": "xsi",
    "http://purl.org/dc/elements/1.1/": "dc",
}  # fmt: skip

_NAME = re.compile(NAME)
_FORBIDDEN = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class QName:
    def __init__(self, text_or_uri_or_element: object, tag: str | None = None) -> None:
        given = getattr(text_or_uri_or_element, "tag", text_or_uri_or_element)
        uri, self.localname = split(given if tag is None else f"{{{given or ''}}}{tag}", "tag")
        self.namespace, self.text = uri or None, f"{{{uri}}}{self.localname}" if uri else self.localname

    def __str__(self) -> str:
        return self.text

    def __eq__(self, other: object) -> bool:
        return self.text == str(other)

    def __hash__(self) -> int:
        return hash(self.text)


def checked(text: object) -> str:
    if not isinstance(text, str | bytes):
        raise TypeError(f"Argument must be bytes or unicode, got '{type(text).__name__}'")
    plain = text.decode("ascii", "surrogateescape") if isinstance(text, bytes) else str.__str__(text)
    if _FORBIDDEN.search(plain):
        raise ValueError("All strings must be XML compatible: Unicode or ASCII, no NULL bytes or control characters")
    return plain


def split(full: object, kind: str = "") -> tuple[str, str]:
    """Returns the two parts of {uri}local. Given the kind of a name, it also checks that it can be written."""
    uri, local = "", checked(full.text if isinstance(full, QName) else full)
    if local.startswith("{"):
        uri, brace, local = local[1:].partition("}")
        if not brace:
            raise ValueError("Invalid tag name")
    if not local:
        raise ValueError("Empty tag name")
    if kind and not _NAME.fullmatch(local):
        raise ValueError(f"Invalid {kind} name {local!r}")
    return uri, local
