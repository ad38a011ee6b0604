"""lxml's view of the nodes: text belongs to the element that it starts or follows."""

import copy
import itertools
from collections.abc import Iterable, Iterator, Mapping, MutableMapping
from typing import Any, Self
from xml.etree import ElementPath

from wasible import host

from . import _names, _xpath
from ._names import Name
from ._tree import Attribute, Document, Node, Tagged, Text


def _end_of_text(nodes: list[Node], start: int) -> int:
    return next((at for at in range(start, len(nodes)) if not isinstance(nodes[at], Text)), len(nodes))


def _text_at(nodes: list[Node], start: int) -> str | None:
    run = nodes[start : _end_of_text(nodes, start)]
    return "".join(text.content for text in run) if run else None


def _put_text(parent: Node, start: int, text: object) -> None:
    new = [] if text is None else [Text(_names.checked(text))]
    parent.nodes[start : _end_of_text(parent.nodes, start)] = new
    for node in new:
        node.parent = parent


class _ElementUnicodeResult(str):
    """Text or an attribute's value that XPath has found."""

    attrname: str | None = None
    is_attribute = is_text = is_tail = False
    _owner: Node | None = None

    def getparent(self) -> Node | None:
        return self._owner


def _found(node: Node) -> object:
    if not isinstance(node, Text | Attribute):
        return node
    found = _ElementUnicodeResult(node.content)
    if isinstance(node, Attribute):
        found.is_attribute, found.attrname, found._owner = True, node.name.full, node.parent
    else:
        siblings, at = node.place
        before = next((siblings[back] for back in range(at, -1, -1) if not isinstance(siblings[back], Text)), None)
        found.is_text, found.is_tail, found._owner = before is None, before is not None, node.parent if before is None else before
    return found


class _Attrib(MutableMapping[str, str]):
    def __init__(self, element: "_Element") -> None:
        self._element = element

    def _find(self, key: object) -> Attribute | None:
        wanted = _names.split(key)
        return next((one for one in self._element.attributes if (one.name.uri, one.name.local) == wanted), None)

    def __getitem__(self, key: object) -> str:
        if (found := self._find(key)) is not None:
            return found.content
        return self._element.document.doctype.defaults.get(self._element.name.written, {})[str(key)]

    def __setitem__(self, key: object, value: object) -> None:
        (uri, local), text = _names.split(key, "attribute"), _names.checked(value)
        name = Name(self._element.namespace_for(uri, needs_prefix=True), local)
        if (found := self._find(key)) is None:
            self._element.attributes.append(Attribute(self._element, name, text))
        else:
            found.name, found.content = name, text

    def __delitem__(self, key: object) -> None:
        if (found := self._find(key)) is None:
            raise KeyError(key)
        self._element.attributes.remove(found)

    def __iter__(self) -> Iterator[str]:
        return iter([attribute.name.full for attribute in self._element.attributes])

    def __len__(self) -> int:
        return len(self._element.attributes)

    def __repr__(self) -> str:
        return repr(dict(self))


class _Element(Tagged):
    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        raise host.Unsupported(f"lxml's Element.{name}")

    def __repr__(self) -> str:
        return f"<Element {self.tag} at {id(self):#x}>"

    @property
    def tag(self) -> Any:
        return self.name.full

    @tag.setter
    def tag(self, full: object) -> None:
        uri, local = _names.split(full, "tag")
        self.name = Name(self.namespace_for(uri), local)

    @property
    def text(self) -> str | None:
        return _text_at(self.nodes, 0)

    @text.setter
    def text(self, text: object) -> None:
        _put_text(self, 0, text)

    @property
    def tail(self) -> str | None:
        siblings, at = self.place
        return _text_at(siblings, at + 1)

    @tail.setter
    def tail(self, text: object) -> None:
        if self.parent is None:
            Document().add(self)
        assert self.parent is not None
        _put_text(self.parent, self.place[1] + 1, text)

    attrib = property(_Attrib)
    prefix = property(lambda self: self.name.namespace and self.name.namespace.prefix)
    nsmap = property(lambda self: dict(self.scope().values()))

    def get(self, key: object, default: object = None) -> Any:
        return self.attrib.get(key, default)

    def set(self, key: object, value: object) -> None:
        self.attrib[key] = value

    def keys(self) -> list[str]:
        return list(self.attrib)

    def items(self) -> list[tuple[str, str]]:
        return list(self.attrib.items())

    def getchildren(self) -> list["_Element"]:
        return [node for node in self.nodes if isinstance(node, _Element)]

    def __iter__(self) -> Iterator["_Element"]:
        return iter(self.getchildren())

    def __len__(self) -> int:
        return len(self.getchildren())

    def __getitem__(self, index: Any) -> Any:
        return self.getchildren()[index]

    def getparent(self) -> "_Element | None":
        return self.parent if isinstance(self.parent, _Element) else None

    def index(self, child: "_Element") -> int:
        if child.parent is not self:
            raise ValueError("Element is not a child of this node.")
        return self.getchildren().index(child)

    def _move(self, parent: Node, before: Node | None, document: Document) -> None:
        """Takes its tail along."""
        if self in parent.lineage():
            raise ValueError("cannot append parent to itself")
        siblings, at = self.place
        moved = siblings[at : _end_of_text(siblings, at + 1)]
        del siblings[at : at + len(moved)]
        start = len(parent.nodes) if before is None else at if before is self else parent.nodes.index(before)
        parent.nodes[start:start] = moved
        for node in moved:
            node.parent = parent
        self.settle(document)

    def append(self, element: "_Element") -> None:
        element._move(self, None, self.document)

    def extend(self, elements: Iterable["_Element"]) -> None:
        for element in list(elements):
            self.append(element)

    def insert(self, index: int, element: "_Element") -> None:
        children = self.getchildren()
        element._move(self, children[index] if -len(children) <= index < len(children) else None, self.document)

    def remove(self, element: "_Element") -> None:
        if element.parent is not self:
            raise ValueError("Element is not a child of this node.")
        element._move(Document(), None, self.document)

    def iter(self, tag: object = None) -> Iterator["_Element"]:
        if isinstance(tag, str) and "*" in tag[1:]:
            raise host.Unsupported("A wildcard within a tag, in lxml's Element.iter,")
        return (node for node in self.walk() if isinstance(node, _Element) and (tag in (None, node.tag) or tag == "*" and not isinstance(node, Leaf)))

    def itertext(self) -> Iterator[str]:
        return (node.content for node in self.walk() if isinstance(node, Text))

    # These take any tree that behaves like the standard library's.
    find: Any = ElementPath.find
    findall: Any = ElementPath.findall
    findtext: Any = ElementPath.findtext
    iterfind: Any = ElementPath.iterfind

    def xpath(self, _path: str, *, namespaces: Mapping[str, str] | None = None, **variables: object) -> Any:
        value = _xpath.evaluate(_path, self, namespaces or {}, variables)
        if isinstance(value, list):
            return [_found(node) for node in value if not isinstance(node, Document)]
        return _ElementUnicodeResult(value) if isinstance(value, str) else value

    def __deepcopy__(self, memo: object) -> Self:
        document = Document()
        siblings, at = self.place
        for node in siblings[at : _end_of_text(siblings, at + 1)]:
            document.add(copied(node, document))
        twin: Any = document.nodes[0]
        twin.settle(document)
        return twin  # type: ignore[no-any-return]


class Leaf(_Element):
    """A comment or a processing instruction. To lxml, though not to XPath, it is an element."""

    def __init__(self, content: str, target: str = "", gap: str = "") -> None:
        super().__init__(Document(), Name(None, target))
        self.content, self.gap = content, gap

    @property
    def text(self) -> str | None:
        return self.content

    @text.setter
    def text(self, text: object) -> None:
        self.content, self.gap = _names.checked(text or ""), " "

    tag = property(lambda self: ProcessingInstruction if self.name.local else Comment)
    attrib = property(lambda self: {})
    is_element = False

    def set(self, *given: object, **named: object) -> None:
        raise TypeError("this element does not have children or attributes")

    append = insert = set


def Comment(text: str | None = None) -> Leaf:
    if "--" in (content := _names.checked(text or "")) or content.endswith("-"):
        raise ValueError("Comment may not contain '--' or end with '-'")
    return Leaf(content)


def ProcessingInstruction(target: str, text: str | None = None) -> Leaf:
    if "?>" in (content := _names.checked(text or "")):
        raise ValueError("PI text must not contain '?>'")
    return Leaf(content, _names.split(target, "PI")[1], " ")


def copied(node: Node, document: Document) -> Node:
    twin = copy.copy(node)
    twin.nodes = []
    if isinstance(twin, Tagged):
        twin.document, twin.declared = document, list(twin.declared)
        twin.attributes = [Attribute(twin, one.name, one.content) for one in twin.attributes]
    for child in node.nodes:
        twin.add(copied(child, document))
    return twin


def path_of(element: _Element) -> str:
    """Returns an XPath that finds only it."""

    def test(node: _Element) -> str:
        if isinstance(node, Leaf):
            return f"processing-instruction('{node.name.local}')" if node.name.local else "comment()"
        return "*" if node.name.namespace and not node.name.namespace.prefix else node.name.written

    steps = []
    for node in itertools.takewhile(lambda node: isinstance(node, _Element), element.lineage()):
        assert isinstance(node, _Element)
        own = test(node)
        alike = [
            other for other in node.place[0] if isinstance(other, _Element) and (test(other) == own or own == "*" and not isinstance(other, Leaf))
        ]
        steps.append(f"/{own}[{alike.index(node) + 1}]" if len(alike) > 1 else f"/{own}")
    return "".join(reversed(steps))
