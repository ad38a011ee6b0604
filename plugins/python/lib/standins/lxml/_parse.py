"""Builds a document's tree. Expat has judged the text by then, but it does not tell how the text was written, on which the tree depends."""

import codecs
import re
from xml.parsers import expat

from wasible import host

from . import _doctype
from ._errors import XMLSyntaxError
from ._names import BLANKS, XML, Name, Namespace
from ._nodes import Leaf, _Element
from ._tree import Attribute, Document, Node, Tagged, Text

_DEEPEST = 257
_MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (b"<\0", "utf-16-le"),
    (b"\0<", "utf-16-be"),
)
_ENCODING = r"""<\?xml\s[^>]*encoding\s*=\s*["']([^"']*)"""
_ATTRIBUTE = re.compile(rf"([^\s=]+)\s*=\s*({_doctype.QUOTED})")
_TOKEN = re.compile(
    r"(?P<text>[^<&][^<&\r]*)|(?P<end></[^>]*>)|&(?P<reference>[^;]*);|<!--(?P<comment>.*?)-->|<!\[CDATA\[(?P<cdata>.*?)\]\]>"
    rf"|<\?(?P<target>[^\s?]+)(?P<gap>\s*)(?P<instruction>.*?)\?>|(?P<doctype>{_doctype.PATTERN})"
    rf"""|<(?P<tag>[^\s/>]+)(?P<attributes>(?:{_doctype.QUOTED}|[^>"'])*+)>""",
    re.DOTALL | re.ASCII,
)


class XMLParser:
    def __init__(
        self, *, remove_blank_text: bool = False, strip_cdata: bool = True, remove_comments: bool = False, resolve_entities: object = True,
        encoding: str | None = None, no_network: bool = True, **others: object,
    ) -> None:  # fmt: skip
        if wanted := [name for name, given in others.items() if given]:
            raise host.Unsupported(f"lxml's parser with {', '.join(wanted)}")
        self.remove_blank_text, self.strip_cdata, self.remove_comments = remove_blank_text, strip_cdata, remove_comments
        self.resolve_entities, self.encoding = resolve_entities, encoding


class _Open:
    """An element whose end has not been read."""

    def __init__(self, node: Node, scope: dict[str | None, Namespace], space: str | None) -> None:
        self.node, self.scope, self.space = node, scope, space
        self.has_prose = False  # text was kept that makes its blanks look meant


class _Builder:
    def __init__(self, options: XMLParser) -> None:
        self.options, self.document = options, Document()
        self.open = [_Open(self.document, {"xml": XML}, None)]

    def _add_text(self, text: str, is_cdata: bool = False) -> None:
        parent = self.open[-1].node
        if parent.nodes and isinstance(last := parent.nodes[-1], Text) and last.is_cdata == is_cdata:
            last.content += text
        else:
            parent.add(Text(text, is_cdata))

    def _is_indentation(self, following: str) -> bool:
        """Guesses it of blank text, as libxml2 is seen to."""
        here = self.open[-1]
        assert isinstance(here.node, Tagged)
        if here.space == "preserve" or here.has_prose:
            return False
        if (allows_text := self.document.doctype.allows_text.get(here.node.name.local)) is not None:
            return not allows_text
        if not (nodes := here.node.nodes):
            return following[:1] in ("<", "\r") and following != "</"
        return following[:1] in ("<", "\r") and not any(isinstance(node, Text) and not node.is_cdata for node in (nodes[0], nodes[-1]))

    def _text(self, text: str, following: str) -> None:
        if len(self.open) == 1 or self.options.remove_blank_text and not text.strip(BLANKS) and self._is_indentation(following):
            return
        if self.open[-1].space is None and (text[0] in BLANKS or not text.isascii()):
            self.open[-1].has_prose = True
        self._add_text(_lines(text))

    def _start(self, tag: str, written: str) -> None:
        outer, doctype = self.open[-1], self.document.doctype
        if len(self.open) > _DEEPEST:
            raise XMLSyntaxError("Excessive depth in document: 256")
        given = {name: _doctype.attribute_value(doctype, text[1:-1]) for name, text in _ATTRIBUTE.findall(written)}
        for name, text in doctype.defaults.get(tag, {}).items():
            if name.partition(":")[0] == "xmlns" and (not text or outer.scope.get(name[6:] or None, XML).uri != text):
                given.setdefault(name, text)
        declared = [Namespace(name[6:] or None, given.pop(name)) for name in list(given) if name.partition(":")[0] == "xmlns"]
        declared = [namespace for namespace in declared if namespace != XML]
        scope = outer.scope | {namespace.prefix: namespace for namespace in declared} if declared else outer.scope

        def resolved(name: str, default: Namespace | None) -> Name:
            prefix, colon, local = name.partition(":")
            return Name(scope[prefix], local) if colon else Name(default if default and default.uri else None, name)

        element = _Element(self.document, resolved(tag, scope.get(None)))
        element.declared = declared
        for name, text in given.items():
            is_tokens = doctype.types.get((tag, name), "CDATA") != "CDATA"
            element.attributes.append(Attribute(element, resolved(name, None), re.sub(" +", " ", text).strip(" ") if is_tokens else text))
        outer.node.add(element)
        if not written.endswith("/"):
            self.open.append(_Open(element, scope, given["xml:space"] if given.get("xml:space") in ("default", "preserve") else outer.space))

    def _reference(self, name: str) -> None:
        if character := _doctype.character(name):
            self._add_text(character)
        elif self.options.resolve_entities:
            self.read(_doctype.entity(self.document.doctype, name))
        else:
            raise host.Unsupported("Leaving an XML entity unresolved")

    def read(self, source: str) -> None:
        for token in _TOKEN.finditer(source):
            match token.lastgroup:
                case "text":
                    self._text(token[0], source[token.end() : token.end() + 2])
                case "attributes":
                    self._start(token["tag"], token["attributes"])
                case "end":
                    self.open.pop()
                case "reference":
                    self._reference(token["reference"])
                case "cdata":
                    self._add_text(_lines(token["cdata"]), not self.options.strip_cdata)
                case "comment" if not self.options.remove_comments:
                    self.open[-1].node.add(Leaf(_lines(token["comment"])))
                case "instruction" if token["target"] == "xml":
                    self.document.version = _ATTRIBUTE.findall(token["instruction"])[0][1][1:-1]
                case "instruction":
                    self.open[-1].node.add(Leaf(_lines(token["instruction"]), token["target"], token["gap"] and " "))
                case "doctype":
                    self.document.doctype = _doctype.read(token["head"], token["subset"] or "")
                    self.document.doctype.position = len(self.document.nodes)


def _lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _decoded(data: bytes, encoding: str | None) -> str:
    declared = re.match(_ENCODING.encode(), data)
    encoding = encoding or next((name for mark, name in _MARKS if data.startswith(mark)), declared[1].decode() if declared else "utf-8")
    try:
        return data.decode(encoding)
    except (LookupError, UnicodeError) as error:
        raise XMLSyntaxError(str(error)) from None


def parse(source: str | bytes, options: XMLParser) -> Document:
    if isinstance(source, str) and re.match(_ENCODING, source):
        raise ValueError("Unicode strings with encoding declaration are not supported. Please use bytes input or XML fragments without declaration.")
    text = source if isinstance(source, str) else _decoded(source, options.encoding)
    try:
        expat.ParserCreate(namespace_separator=" ").Parse(text, True)  # it also stops entities that grow without bounds
    except expat.ExpatError as error:
        raise XMLSyntaxError(str(error)) from None
    builder = _Builder(options)
    builder.read(text)
    return builder.document
