"""Reads a well-formed document type declaration, and words it as libxml2 would write it."""

import re

from wasible import host

from ._errors import XMLSyntaxError
from ._tree import Doctype

QUOTED = r"""(?:"[^"]*"|'[^']*')"""
_PART = rf"""<!--.*?-->|<\?.*?\?>|<!(?:{QUOTED}|[^>"'])*+>|%[^;]*;"""
PATTERN = rf"""<!DOCTYPE(?P<head>(?:{QUOTED}|[^\[>"'])*+)(?:\[(?P<subset>(?:{_PART}|\s)*+)\]\s*)?>"""

_WORD = re.compile(rf"""{QUOTED}|\([^)]*\)|[^\s"'(]+""")
_REFERENCE = re.compile(r"&([^;]+);")
_PREDEFINED = {"lt": "<", "gt": ">", "amp": "&", "quot": '"', "apos": "'"}


def character(name: str) -> str | None:
    """Returns what a reference stands for, unless it is to one of the document's own entities."""
    return chr(int(name[2:], 16) if name[1] == "x" else int(name[1:])) if name[0] == "#" else _PREDEFINED.get(name)


def entity(doctype: Doctype, name: str) -> str:
    if name not in doctype.entities:
        raise XMLSyntaxError(f"Entity '{name}' not defined")
    if (text := doctype.entities[name]) is None:
        raise host.Unsupported(f"Reading the external XML entity {name}")
    return text


def attribute_value(doctype: Doctype, written: str) -> str:
    text = re.sub(r"\r\n|[\t\r\n]", " ", written)
    return _REFERENCE.sub(lambda found: character(found[1]) or attribute_value(doctype, entity(doctype, found[1])), text)


def _quoted(text: str) -> str:
    return f"'{text}'" if '"' in text and "'" not in text else '"' + text.replace('"', "&quot;") + '"'


def _requoted(words: list[str]) -> str:
    return " ".join(_quoted(word[1:-1]) if word[0] in "'\"" else word for word in words)


def _spaced(model: str) -> str:
    return re.sub(r"[|,]", r" \g<0> ", "".join(model.split()))


def _attributes(doctype: Doctype, element: str, words: list[str]) -> str:
    written = ""
    while words:
        name, kind, *words = words
        flag = [words.pop(0)] if words[0][0] == "#" else []
        default = [attribute_value(doctype, words.pop(0)[1:-1])] if flag in ([], ["#FIXED"]) else []
        if (element, name) not in doctype.types:  # the first counts
            doctype.types[element, name] = kind
            doctype.defaults.setdefault(element, {}).update((name, text) for text in default)
            escaped = (_quoted(text.replace("&", "&amp;").replace("<", "&lt;")) for text in default)
            written += f"<!ATTLIST {' '.join([element, name, _spaced(kind), *flag, *escaped])}>\n"
    return written


def _declaration(doctype: Doctype, text: str) -> str:
    if text.startswith(("<!--", "<?")):
        return text
    if text.startswith(("%", "<!NOTATION")):
        raise host.Unsupported("An XML document type that has notations, or uses parameter entities,")
    kind, name, *words = _WORD.findall(text[2:-1])
    if kind == "ATTLIST":
        return _attributes(doctype, name, words)
    if kind == "ELEMENT":
        model = _spaced("".join(words))
        doctype.allows_text[name] = "#PCDATA" in model or not model.startswith("(")
        return f"<!ELEMENT {name} {model}>\n"
    if name in doctype.entities:
        return ""
    if name != "%":
        is_own = words[0][0] in "'\""
        doctype.entities[name] = re.sub(r"&(#[^;]+);", lambda found: character(found[1]) or "", words[0][1:-1]) if is_own else None
    return f"<!ENTITY {name} {_requoted(words)}>\n"


def read(head: str, subset: str) -> Doctype:
    doctype, words = Doctype(), _WORD.findall(head)
    if re.search(r"-//W3C//DTD XHTML 1\.0 |/TR/xhtml1/DTD/", head):  # which libxml2 writes by other rules
        raise host.Unsupported("An XHTML 1.0 document, in lxml,")
    parts = re.findall(_PART, subset.replace("\r\n", "\n"), re.DOTALL)
    inside = "".join(_declaration(doctype, part) for part in parts) if any(not part.startswith(("<!--", "<?")) for part in parts) else ""
    doctype.name, doctype.written = words[0], f"<!DOCTYPE {_requoted(words)}" + (f" [\n{inside}]>\n" if inside else ">\n")
    return doctype
