"""A document's nodes, as XPath sees them: text is a node of its own."""

import itertools
from collections.abc import Iterator

from ._names import USUAL_PREFIXES, XML, Name, Namespace


class Node:
    parent: "Node | None" = None
    name: Name | None = None
    content, is_element = "", False

    def __init__(self) -> None:
        self.nodes: list[Node] = []

    def add(self, node: "Node") -> None:
        node.parent = self
        self.nodes.append(node)

    def walk(self) -> Iterator["Node"]:
        """Yields it and all below, in the document's order."""
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += reversed(node.nodes)

    def lineage(self) -> Iterator["Node"]:
        node: Node | None = self
        while node is not None:
            yield node
            node = node.parent

    @property
    def top(self) -> "Node":
        *_, top = self.lineage()
        return top

    @property
    def place(self) -> tuple[list["Node"], int]:
        """Returns it with its siblings, and its position there."""
        siblings = [self] if self.parent is None else self.parent.nodes
        return siblings, siblings.index(self)


class Text(Node):
    def __init__(self, content: str, is_cdata: bool = False) -> None:
        self.nodes, self.content, self.is_cdata = [], content, is_cdata


class Attribute(Node):
    name: Name

    def __init__(self, parent: Node, name: Name, content: str) -> None:
        self.nodes, self.parent, self.name, self.content = [], parent, name, content


class Doctype:
    def __init__(self) -> None:
        self.name = self.written = ""
        self.position = 0  # how many nodes come before it
        self.entities: dict[str, str | None] = {}  # one in another file has no text
        self.allows_text: dict[str, bool] = {}
        self.types: dict[tuple[str, str], str] = {}  # by element and attribute
        self.defaults: dict[str, dict[str, str]] = {}


class Document(Node):
    def __init__(self) -> None:
        super().__init__()
        self.version, self.doctype = "1.0", Doctype()
        self.prefixes_made = 0


class Tagged(Node):
    """An element, a comment or a processing instruction."""

    name: Name
    is_element = True

    def __init__(self, document: Document, name: Name) -> None:
        self.nodes, self.document, self.name = [], document, name
        self.declared: list[Namespace] = []
        self.attributes: list[Attribute] = []

    def scope(self) -> dict[str | None, Namespace]:
        """Returns the namespaces that hold here, the nearest first."""
        found: dict[str | None, Namespace] = {}
        for node in self.lineage():
            for namespace in node.declared if isinstance(node, Tagged) else ():
                found.setdefault(namespace.prefix, namespace)
        return found

    def _known(self, uri: str, needs_prefix: bool = False) -> Namespace | None:
        """Of several prefixes for it, that is the nearest that is declared, or that an ancestor has."""
        nearest, scope = [XML], self.scope() | {"xml": XML}
        for node in self.lineage():
            if isinstance(node, Tagged):
                nearest += node.declared + ([node.name.namespace] if node.name.namespace and node is not self else [])
        return next((one for one in nearest if one.uri == uri and scope.get(one.prefix) == one and (one.prefix or not needs_prefix)), None)

    def namespace_for(self, uri: str, needs_prefix: bool = False, prefix: str | None = None) -> Namespace | None:
        """Declares one if there is none."""
        if not uri:
            return None
        if known := self._known(uri, needs_prefix):
            return known
        prefix = prefix or USUAL_PREFIXES.get(uri)
        while not prefix or prefix in self.scope():
            prefix = f"ns{self.document.prefixes_made}"
            self.document.prefixes_made += 1
        self.declared.append(Namespace(prefix, uri))
        return self.declared[-1]

    def settle(self, document: Document) -> None:
        """Follows a move. It drops the declarations that its new place makes needless, and adds those that it has lost."""
        instead: dict[int, tuple[Namespace, Namespace | None]] = {}  # by identity, and holding on to the old so that it stays unique
        for element in self.walk():
            if not isinstance(element, Tagged):
                continue
            element.document = document
            for old in element.declared:
                instead[id(old)] = old, (element.parent._known(old.uri) if isinstance(element.parent, Tagged) else None) or old
            element.declared = [old for old in element.declared if instead[id(old)][1] is old]
            for named in itertools.chain[Tagged | Attribute]([element], element.attributes):
                if (used := named.name.namespace) is None:
                    continue
                new = instead.get(id(used), (used, None))[1]
                if new is None or named is not element and not new.prefix:
                    new = self.namespace_for(used.uri, named is not element, used.prefix)
                    instead.setdefault(id(used), (used, new))
                named.name = Name(new, named.name.local)
