"""Writes a tree as libxml2 does."""

from ._names import XML, Namespace
from ._nodes import Leaf, _Element
from ._tree import Document, Node, Text

_IN_TEXT = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"})
_IN_VALUE = _IN_TEXT | str.maketrans({'"': "&quot;", "\n": "&#10;", "\t": "&#9;"})
_MOST_INDENTS = 30


def _write(out: list[str], node: Node, depth: int | None, declared: list[Namespace] | None = None) -> None:
    """Without a depth, nothing is indented."""
    if isinstance(node, Text):
        out.append("<![CDATA[" + node.content.replace("]]>", "]]]]><![CDATA[>") + "]]>" if node.is_cdata else node.content.translate(_IN_TEXT))
    elif isinstance(node, Leaf):
        out.append(f"<?{node.name.local}{node.gap}{node.content}?>" if node.name.local else f"<!--{node.content}-->")
    elif isinstance(node, _Element):
        out.append("<" + node.name.written)
        out += (f' xmlns{":" + prefix if prefix else ""}="{uri.translate(_IN_VALUE)}"' for prefix, uri in declared or node.declared)
        out += (f' {attribute.name.written}="{attribute.content.translate(_IN_VALUE)}"' for attribute in node.attributes)
        out.append(">" if node.nodes else "/>")
        inner = None if depth is None or any(isinstance(child, Text) for child in node.nodes) else depth + 1
        for child in node.nodes:
            out.append("" if inner is None else "\n" + "  " * min(inner, _MOST_INDENTS))
            _write(out, child, inner)
        if node.nodes:
            out.append(("" if inner is None else "\n" + "  " * min(inner - 1, _MOST_INDENTS)) + f"</{node.name.written}>")


def element(node: _Element, is_pretty: bool, with_tail: bool) -> str:
    """It declares all the namespaces that hold at its place."""
    out: list[str] = []
    used = (named.name.namespace for named in (node, *node.attributes) if named.name)
    declared = dict.fromkeys(namespace for namespace in (*node.declared, *used, *node.scope().values()) if namespace and namespace != XML)
    _write(out, node, 0 if is_pretty else None, list(declared))
    siblings, at = node.place
    for following in siblings[at + 1 :] if with_tail else ():
        if not isinstance(following, Text):
            break
        _write(out, following, None)
    return "".join(out) + "\n" * is_pretty


def document(whole: Document, root: _Element, is_pretty: bool) -> str:
    out: list[str] = []
    for at, node in enumerate(whole.nodes):
        if at == whole.doctype.position and whole.doctype.name in (root.name.local, root.name.written):
            out.append(whole.doctype.written)
        _write(out, node, 0 if is_pretty else None)
        out.append("\n" * is_pretty)
    return "".join(out)
