"""lxml's exceptions."""


class LxmlError(Exception):
    pass


class ParseError(LxmlError, SyntaxError):
    pass


class XMLSyntaxError(ParseError):
    pass


class XPathError(LxmlError):
    pass


class XPathEvalError(XPathError):
    pass


class XPathSyntaxError(XPathError, SyntaxError):
    pass
