"""Reads, searches, changes and writes XML."""

import copy
import os
from collections.abc import Mapping
from typing import Any

from wasible import host
from wasible.system import absent

from . import _grammar, _names, _nodes, _parse, _write
from ._errors import LxmlError, ParseError, XMLSyntaxError, XPathError, XPathEvalError, XPathSyntaxError
from ._names import Name, Namespace, QName
from ._nodes import Comment, ProcessingInstruction, _Element, _ElementUnicodeResult
from ._parse import XMLParser
from ._tree import Document

__all__ = [
    "XML", "Comment", "Element", "ElementTree", "LxmlError", "ParseError", "ProcessingInstruction", "QName", "SubElement", "XMLParser",
    "XMLSyntaxError", "XPath", "XPathError", "XPathEvalError", "XPathSyntaxError", "_Element", "_ElementUnicodeResult", "fromstring", "iselement",
    "parse", "tostring",
]  # fmt: skip
__version__, LXML_VERSION = "4.9.2", (4, 9, 2, 0)
__getattr__ = absent.members(__name__)
_ElementStringResult = _ElementUnicodeResult


class _ElementTree:
    def __init__(self, element: _Element) -> None:
        self._root = element

    def __getattr__(self, name: str) -> Any:
        if name in ("find", "findall", "findtext", "iterfind", "iter", "xpath"):
            return getattr(self._root, name)
        raise AttributeError(name) if name.startswith("_") else host.Unsupported(f"lxml's ElementTree.{name}")

    def getroot(self) -> _Element:
        return self._root

    def getpath(self, element: object) -> str:
        if not isinstance(element, _Element):
            raise TypeError(f"Argument 'element' has incorrect type (expected lxml.etree._Element, got lxml.etree.{type(element).__name__})")
        return _nodes.path_of(element)

    def write(self, file: Any, *, encoding: str | None = None, **options: Any) -> None:
        data = tostring(self, encoding=encoding and encoding.upper(), **options)
        if hasattr(file, "write"):
            file.write(data)
        else:
            with open(file, "wb") as opened:
                opened.write(data)

    def __deepcopy__(self, memo: object) -> "_ElementTree":
        if not isinstance(whole := self._root.parent, Document):
            return _ElementTree(copy.deepcopy(self._root))
        twin = Document()
        twin.version, twin.doctype = whole.version, whole.doctype
        for node in whole.nodes:
            twin.add(_nodes.copied(node, twin))
        return _ElementTree(_root_of(twin))


ElementTree = _ElementTree


def _root_of(document: Document) -> _Element:
    return next(node for node in document.nodes if isinstance(node, _Element) and node.is_element)


def _new(parent: _Element | Document, tag: object, attributes: Mapping[Any, object], nsmap: Mapping[str | None, str]) -> _Element:
    uri, local = _names.split(tag, "tag")
    parent.add(element := _Element(parent if isinstance(parent, Document) else parent.document, Name(None, local)))
    wanted = [Namespace(prefix and _names.split(prefix, "prefix")[1], _names.checked(text)) for prefix, text in nsmap.items()]
    element.declared = [namespace for namespace in wanted if namespace not in element.scope().values()]
    element.name = Name(element.namespace_for(uri), local)
    element.attrib.update(attributes)
    return element


def Element(_tag: object, attrib: Any = None, nsmap: Any = None, **extra: object) -> _Element:
    return _new(Document(), _tag, {**extra, **(attrib or {}), **extra}, nsmap or {})


def SubElement(_parent: _Element, _tag: object, attrib: Any = None, nsmap: Any = None, **extra: object) -> _Element:
    return _new(_parent, _tag, {**extra, **(attrib or {}), **extra}, nsmap or {})


def iselement(element: object) -> bool:
    return isinstance(element, _Element)


def fromstring(text: str | bytes, parser: XMLParser | None = None) -> _Element:
    return _root_of(_parse.parse(text, parser or XMLParser()))


XML = fromstring


def parse(source: Any, parser: XMLParser | None = None) -> _ElementTree:
    if isinstance(source, str | bytes | os.PathLike):
        with open(source, "rb") as file:
            return parse(file, parser)
    return _ElementTree(fromstring(source.read(), parser))


def tostring(
    element_or_tree: _Element | _ElementTree, *, encoding: Any = None, method: str = "xml", xml_declaration: bool | None = None,
    pretty_print: bool = False, with_tail: bool = True, **others: object,
) -> Any:  # fmt: skip
    if wanted := [f"method={method}"] * (method != "xml") + [name for name, given in others.items() if given is not None]:
        raise host.Unsupported(f"Writing XML with lxml's {', '.join(wanted)}")
    root = element_or_tree.getroot() if isinstance(element_or_tree, _ElementTree) else element_or_tree
    if root is not element_or_tree and isinstance(root.parent, Document):
        text = _write.document(root.parent, root, bool(pretty_print))
    else:
        text = _write.element(root, bool(pretty_print), with_tail)
    if encoding is str or str(encoding).lower() == "unicode":
        if xml_declaration:
            raise ValueError("Serialisation to unicode must not request an XML declaration")
        return text
    encoding = encoding or "ASCII"
    if xml_declaration or xml_declaration is None and encoding.upper() not in ("ASCII", "US-ASCII", "UTF-8", "UTF8"):
        text = f"<?xml version='{root.document.version}' encoding='{encoding}'?>\n{text}"
    return text.encode(encoding, "xmlcharrefreplace")


class XPath:
    def __init__(self, path: str, *, namespaces: Mapping[str, str] | None = None) -> None:
        _grammar.parse(path)
        self.path, self._namespaces = path, namespaces

    def __call__(self, element_or_tree: Any, /, **variables: object) -> Any:
        return element_or_tree.xpath(self.path, namespaces=self._namespaces, **variables)
