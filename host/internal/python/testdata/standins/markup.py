"""Writes down what lxml does with generated documents, for a test that compares the stand-in with the real library. It is a module too."""

import copy
import io
import json
import random

from lxml import etree, objectify

SPACES = {"p": "urn:p", "q": "urn:q", "d": "urn:d"}
TEXTS = [" ", " ", "\n  ", "\n  ", "\r\n\t", "x", "1", " 2.5 ", "é", "a b", "&amp;", "&#32;", "&#13;", "&lt;>", "\"'", "<![CDATA[<c>]]>", "<![CDATA[ ]]>"]
LEAVES = ["<!-- c -->", "<!--é\r\n-->", "<?i?>", "<?i  d ?>"]
ATTRIBUTES = [
    ' x="1"', " y='a\"b'", ' z = " é&#10;\t&amp;> "', ' p:x="2"', ' xml:space="preserve"', ' xml:lang="en-GB"', ' xmlns="urn:d"', ' xmlns:q="urn:q"',
    ' xmlns:r="urn:p"',
]
PROLOGUES = ["", "", "", '<?xml version="1.0" encoding="ISO-8859-1" standalone="yes"?>\n<!-- first -->\n', "<!DOCTYPE a PUBLIC 'p' 'a.dtd'>\n<?i?>", """<!--c--><!DOCTYPE a [
  <!ELEMENT a (b|c)*> <!-- c --> <!ELEMENT b EMPTY> <!ELEMENT c ( #PCDATA | b )*> <!ELEMENT e (a,(b|c)+,e?)>
  <!ATTLIST b xmlns CDATA #FIXED '' z NMTOKENS #IMPLIED w (u|v) "u"> <!ENTITY e 'v"&#38;#38;'> <!ENTITY f SYSTEM "f.xml"> ]>"""]
AXES = ["", "", "", "", "", "ancestor::", "ancestor-or-self::", "descendant::", "following::", "following-sibling::", "preceding::", "preceding-sibling::", "self::"]
FUNCTIONS = {
    0: "true false name local-name string normalize-space string-length number namespace-uri", 3: "substring translate concat",
    1: "not boolean string number floor ceiling round lang string-length", 2: "contains starts-with substring-before substring-after substring",
}
seen = []


def note(what, do):
    try:
        outcome = ascii(do())
    except (etree.XMLSyntaxError, etree.XPathError) as error:  # in words of its own
        outcome = type(error).__name__
    except (TypeError, ValueError, KeyError) as error:
        outcome = f"{type(error).__name__} {ascii(str(error))}"
    seen.append(f"{ascii(what)} -> {outcome}")


def element(r, depth, entity=""):
    tag = r.choice(["a", "b", "c", "p:b"]) if depth else "a"
    start = f"<{tag}" + "".join(r.sample(ATTRIBUTES, r.choice([0, 0, 1, 2]))) + ("" if depth else ' xmlns:p="urn:p"')
    pieces = (r.choice([r.choice(TEXTS), r.choice(TEXTS[:5]), r.choice(LEAVES + [entity]), None, None]) for _ in range(r.randrange(8 - 2 * depth)))
    inside = "".join(piece if piece is not None else element(r, depth + 1, entity) if depth < 3 else "" for piece in pieces)
    return f"{start}>{inside}</{tag}>" if inside or r.random() < 0.3 else start + "/>"


def path(r, depth):
    steps = ""
    for _ in range(r.randrange(1, 3)):
        test = r.choice(["a", "b", "*", "*", "*", "p:b", "d:*", "node()", "text()", "comment()", "processing-instruction('i')"])
        steps += r.choice(["/", "//"]) + r.choice([r.choice(AXES) + test] * 5 + ["..", "."])
        while depth < 2 and not steps.endswith(".") and r.random() < 0.3:
            steps += f"[{r.choice(['1', '2', 'last()', 'position() > 1', '@x', expression(r, depth + 1)])}]"
    return r.choice(["", "."]) + steps.replace("//.", "/.") + r.choice(["", "", "", "/@*", "/@x", "/@p:x"])


def expression(r, depth):
    kind = r.randrange(6 if depth < 3 else 2)
    if kind == 0:
        return r.choice(["1", "2", "0", "2.5", ".5", "-3", "12345678901", "'a b'", '"1"', "''", "'en'", "'b'", "@x", "text()", "."])
    if kind == 1:
        return path(r, depth + 1)
    if kind == 2:
        return f"({expression(r, depth + 1)} {r.choice('or and = = != < >= + - * div mod'.split())} {expression(r, depth + 1)})"
    if kind == 3:
        return r.choice(["count({})", "sum({})", "name({})", "({} | //b)[2]"]).format(path(r, depth + 1))
    count = r.randrange(4)
    return f"{r.choice(FUNCTIONS[count].split())}({', '.join(expression(r, depth + 1) for _ in range(count))})"


def found(tree, query):
    value = tree.xpath(query, namespaces=SPACES)
    if not isinstance(value, list):
        return value
    return [(str(one), one.attrname, one.is_tail, tree.getpath(one.getparent())) if isinstance(one, str) else tree.getpath(one) for one in value]


def written(tree, pretty):
    file = io.BytesIO()
    tree.write(file, xml_declaration=True, encoding="UTF-8", pretty_print=pretty)
    return file.getvalue()


ODD = "é <&>\r\n\"'"
CHANGES = [
    "e.set(name, text)", "name in e.keys() and e.attrib.pop(name)", "setattr(e if text in TEXTS[:1] + [None, '', ODD] else new, 'text', text)", "e.append(new)", "e.insert(r.randrange(3), new)", "e.extend([new, new])",
    "len(e) and e.remove(e[-1])", "len(e) and root.append(e[0])", "(e.tag, e.text, e.tail, e.keys(), e.get(name), name in e.attrib, len(e))",
    "etree.tostring(e).replace(b'&#xE9;', b'&#233;')", "etree.SubElement(e, name, x='1').tag", "[one.tag for one in e.findall('.//p:b', SPACES)], e.findtext('b'), e.nsmap",
]


def change(r, tree, code):
    name = r.choice(["x", "w", "{urn:p}x", "{urn:d}x", "{urn:new}x", "{http://www.w3.org/2001/XMLSchema-instance}type", "p:x"])
    text = r.choice(["", ODD, " ", None, 1, "\x01"])
    e, root, markup = r.choice(tree.xpath("//*")), tree.getroot(), element(r, 0)
    new = etree.fromstring(markup) if r.random() < 0.5 else etree.Element(name, {"{urn:q}y": "é"})
    return eval(code, globals(), dict(e=e, root=root, name=name, text=text, new=new, r=r))


def try_document(r):
    prologue = r.choice(PROLOGUES)
    source = (prologue + element(r, 0, "&e;" * ("ENTITY" in prologue)) + r.choice(["", "\n", "\n<!-- last -->"])).encode("latin-1" if "ISO" in prologue else "utf-8")
    pretty = r.random() < 0.5
    tree = etree.parse(io.BytesIO(source), etree.XMLParser(remove_blank_text=pretty, strip_cdata=r.random() < 0.3))
    note((source, pretty), lambda: written(tree, pretty))
    note("copied", lambda: etree.tostring(objectify.fromstring(etree.tostring(copy.deepcopy(tree)))))
    for query in [path(r, 0) for _ in range(4)] + [expression(r, 0) for _ in range(3)] + [f"count(/{path(r, 0)})", f"string({expression(r, 0)} div 7)"]:
        note(query, lambda: "ENTITY" in prologue or found(tree, query))  # libxml2 strays into a document type's comments
    for code in r.sample(CHANGES, 4):
        note(code, lambda: change(r, tree, code))
    note("changed", lambda: written(tree, pretty))


if __name__ == "__main__":
    for seed in range(json.load(open("place.json"))["documents"]):
        try_document(random.Random(seed))
    for bad in ["", "x", "<a>", "<a><b></a>", "<p:a/>", "<a>&e;</a>", "<a x='1' x='2'/>", "<a/><a/>", "<!DOCTYPE a SYSTEM 'a'><a>&e;</a>", "<a>" * 300 + "</a>" * 300]:
        note(bad[:40], lambda: etree.fromstring(bad))
    for bad in ["", "//a[", "//a]", "a b", "//", "/a/", "'a", "z:a", "f()", "$a", "count(1)", "count()", "1 | 2", "a::b", "@", "a[]"]:
        note(bad, lambda: etree.fromstring("<a/>").xpath(bad))
    note("deep", lambda: etree.tostring(etree.fromstring("<a>" * 33 + "</a>" * 33), pretty_print=True))
    with open("seen.txt", "w") as file:
        file.write("\n".join(seen) + "\n")
    print("{}")
