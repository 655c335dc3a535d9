"""Parse XML, mending the faults whose meaning is beyond doubt."""

import re
from collections.abc import Callable
from functools import cache
from html.entities import html5
from xml.parsers import expat

from lxml import etree

from wsdlhunter.errors import Unreadable
from wsdlhunter.wsdl.limits import DEFAULT_LIMITS
from wsdlhunter.wsdl.xml.namespaces import CUSTOMARY
from wsdlhunter.wsdl.xml.prolog import scan

Element = etree._Element

_ORDINARY_DEPTH = 256
_PARSER_DEPTH = 2048  # libxml2 goes no deeper, whatever our limit is.
# Comments and CDATA are matched only to be passed over. An unclosed one takes the rest, or each
# of many would be scanned to the end.
_LITERAL = rb"<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:]]>|\Z)"
_CONTROL = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]")
_AMPERSAND = re.compile(_LITERAL + rb"|&(#[0-9]{1,8};|#x[0-9a-fA-F]{1,8};|\w{1,32};|)", re.DOTALL)
_LESS_THAN = re.compile(_LITERAL + rb"|<(?![A-Za-z_/!?\x80-\xff])", re.DOTALL)
_COMMENT = re.compile(_LITERAL, re.DOTALL)
_DECLARATION = re.compile(_LITERAL + rb"|<\?xml\s[^<>]*+>", re.DOTALL)
_DOCUMENTATION = re.compile(
    _LITERAL + rb"|(<((?:[\w.-]++:)?documentation)\b[^<>]*+(?<!/)>)(.*?)(</\2\s*+>|\Z)", re.DOTALL
)
_TAG = re.compile(rb"</?[A-Za-z][^<>]*+>|<!\[CDATA\[|]]>")
_BRACED = re.compile(
    rb"""(xmlns(?::[^\s=<>]{1,200}+)?|targetNamespace|namespace)\s*+=\s*+"""
    rb"""(?:"[^"<}]*+}[^"<]*+"|'[^'<}]*+}[^'<]*+')"""
)
_UNDECLARED = re.compile(r"Namespace prefix (\S+) ")
_MOST_ERRORS = 100  # That libxml2 reports of one parse.
_MAX_PREFIX_ROUNDS = 8
# After these the parser loses nothing. Namespaces with spaces in them are common.
_HARMLESS = frozenset({"WAR_NS_URI", "WAR_NS_URI_RELATIVE", "DTD_XMLID_VALUE", "DTD_ID_REDEFINED"})


def parse_xml(xml: bytes, root_name: bytes, nesting: int, problems: list[str]) -> Element:
    """Parse UTF-8 that has no declaration or DOCTYPE, noting each repair in `problems`."""
    nesting = min(nesting, _PARSER_DEPTH - 1)
    # Within libxml2's ordinary limits, the tree need not be walked again to check ours.
    if nesting >= _ORDINARY_DEPTH and (root := _strictly(xml, huge=False)) is not None:
        return root
    if (root := _strictly(xml, huge=True)) is None:
        root = _mend(xml, root_name, nesting, problems)
    if _deeper_than(nesting)(root):
        raise _too_deep(nesting)
    return root


def read_xml(text: str) -> Element:
    """Parse any XML, with the namespaces taken off its names. Raises ValueError with the reason."""
    prolog = scan(xml := text.encode(errors="replace"))
    if prolog is None or prolog.name.lower() == b"html":
        raise ValueError("it is a web page" if prolog else "it is not XML")
    try:
        root = parse_xml(xml[prolog.start :], prolog.name, DEFAULT_LIMITS.nesting, [])
    except Unreadable as error:
        raise ValueError(str(error)) from None
    etree.strip_tags(root, etree.Comment, etree.ProcessingInstruction)
    for node in root.iter("*"):
        node.tag = str(node.tag).rpartition("}")[2]
        for name in [name for name in map(str, node.attrib) if name[0] == "{"]:
            node.set(name.rpartition("}")[2], node.attrib.pop(name))
    return root


def _strictly(xml: bytes, *, huge: bool) -> Element | None:
    parser = _parser(recover=False, huge=huge)
    try:
        root = etree.fromstring(xml, parser)
    except etree.XMLSyntaxError:
        return None
    # lxml lets an undeclared prefix pass when a mere warning comes after it.
    return None if (log := parser.error_log) and log.filter_from_errors() else root


def _parser(*, recover: bool, huge: bool = True) -> "etree.XMLParser[Element]":
    return etree.XMLParser(
        encoding="utf-8",
        recover=recover,
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        huge_tree=huge,
        collect_ids=False,
        remove_blank_text=True,  # Half of all nodes, to be built, stepped over and freed.
    )


@cache
def _deeper_than(nesting: int) -> etree.XPath:
    return etree.XPath(f"boolean({'/*' * (nesting + 1)})")


def _too_deep(nesting: int) -> Unreadable:
    message = f"elements are nested more than {nesting} deep (WSDLHUNTER_MAX_NESTING)"
    return Unreadable("too-deep", message)


def _attempt(xml: bytes, nesting: int) -> tuple[Element | None, list[etree._LogEntry]]:
    """Return the tree if nothing of it was lost, and otherwise the errors."""
    parser = _parser(recover=True)
    try:
        root: Element | None = etree.fromstring(xml, parser)
    except etree.XMLSyntaxError:
        root = None
    errors = [e for e in parser.error_log.filter_from_errors() if e.type_name not in _HARMLESS]
    if errors and "Excessive depth" in errors[0].message:
        raise _too_deep(nesting)
    if not errors and len(parser.error_log) >= _MOST_ERRORS:
        # The libxml2 of lxml's Windows builds then keeps even a fatal error to itself.
        try:
            expat.ParserCreate("utf-8").Parse(xml, True)
        except expat.ExpatError:
            root = None
    return None if errors else root, errors


def _mend(xml: bytes, root_name: bytes, nesting: int, problems: list[str]) -> Element:
    xml = _escape_braces(xml, problems)
    root, errors = _attempt(xml, nesting)
    if root is not None:
        problems.append("has a namespace name that is not a valid URI")
        return root
    end = re.compile(_LITERAL + rb"|(</" + re.escape(root_name) + rb"\s*+>)", re.DOTALL)
    ends = [match.end() for match in end.finditer(xml) if match[1]]
    if not ends:
        name = root_name.decode()
        raise Unreadable("truncated", f"cut short: it ends before </{name}>")
    if xml[ends[0] :].strip() and _ends_there(xml, ends, nesting):
        problems.append("text after the root element was ignored")
        xml = xml[: ends[0]]
    elif xml[ends[-1] :].strip():
        problems.append("text after the root element was ignored")
        xml = xml[: ends[-1]]
    for repair, problem in _REPAIRS:
        if (mended := repair(xml)) != xml:
            problems.append(problem)
            xml = mended
    root, errors = _attempt(xml, nesting)
    if any(error.type_name != "NS_ERR_UNDEFINED_NAMESPACE" for error in errors):
        # Last, because it also flattens markup that is sound.
        problems.append("broken markup in documentation was read as text")
        xml = _DOCUMENTATION.sub(_flatten, xml)
        root, errors = _attempt(xml, nesting)
    for _ in range(_MAX_PREFIX_ROUNDS):
        prefixes = {match[1] for error in errors if (match := _UNDECLARED.match(error.message))}
        if not prefixes:
            break
        xml = _declare(xml, root_name, sorted(prefixes), problems)
        root, errors = _attempt(xml, nesting)
    if root is None:
        cause = f": {errors[0].message.strip()} (line {errors[0].line})" if errors else ""
        raise Unreadable("malformed", f"not well-formed XML{cause}")
    return root


def _escape_braces(xml: bytes, problems: list[str]) -> bytes:
    """Most XML libraries write names as `{namespace}name`, and cannot read a `}` in a namespace."""
    if not any(match[1].startswith(b"xmlns") for match in _BRACED.finditer(xml)):
        return xml
    problems.append("braces in a namespace name were escaped")
    return _BRACED.sub(lambda match: match[0].replace(b"{", b"%7B").replace(b"}", b"%7D"), xml)


def _ends_there(xml: bytes, ends: list[int], nesting: int) -> bool:
    """Tell a document that was sent twice from one that holds an element named as its root."""
    return len(ends) == 1 or _attempt(xml[: ends[0]], nesting)[0] is not None


def _escape_ampersand(match: re.Match[bytes]) -> bytes:
    reference = match[1]
    if reference is None or reference in (b"amp;", b"lt;", b"gt;", b"quot;", b"apos;"):
        return match[0]
    if reference.startswith(b"#"):
        code = int(reference[2:-1], 16) if reference[1:2] == b"x" else int(reference[1:-1])
        legal = 0x20 <= code < 0xD800 or 0xE000 <= code < 0xFFFE or 0x10000 <= code < 0x110000
        return match[0] if legal or code in (9, 10, 13) else b" "
    if reference and (text := html5.get(reference.decode())):
        return b"".join(b"&#%d;" % ord(character) for character in text)
    return b"&amp;" + reference


def _space_hyphens(match: re.Match[bytes]) -> bytes:
    if not (match[0].startswith(b"<!--") and match[0].endswith(b"-->")):
        return match[0]
    return b"<!--" + re.sub(rb"-(?=-|\Z)", b"- ", match[0][4:-3]) + b"-->"


def _outside_literals(pattern: re.Pattern[bytes], replacement: bytes) -> Callable[[bytes], bytes]:
    return lambda xml: pattern.sub(lambda m: m[0] if m[0].startswith(b"<!") else replacement, xml)


def _flatten(match: re.Match[bytes]) -> bytes:
    if not match[4]:
        return match[0]
    return match[1] + _TAG.sub(b" ", match[3]).replace(b"<", b"&lt;") + match[4]


def _declare(xml: bytes, root_name: bytes, prefixes: list[str], problems: list[str]) -> bytes:
    declarations = ""
    for prefix in prefixes:
        namespace = CUSTOMARY.get(prefix.lower(), f"urn:undeclared:{prefix.encode().hex()}")
        problems.append(f"the undeclared prefix {prefix} was taken to mean {namespace}")
        declarations += f' xmlns:{prefix}="{namespace}"'
    start_tag = re.compile(_LITERAL + rb"|(<" + re.escape(root_name) + rb")", re.DOTALL)
    at = next((match.end() for match in start_tag.finditer(xml) if match[1]), 0)
    return xml[:at] + declarations.encode() + xml[at:]


_REPAIRS: tuple[tuple[Callable[[bytes], bytes], str], ...] = (
    (lambda xml: _CONTROL.sub(b" ", xml), "control characters were replaced by spaces"),
    (
        lambda xml: _AMPERSAND.sub(_escape_ampersand, xml),
        "bare ampersands or references that XML does not allow were repaired",
    ),
    (_outside_literals(_LESS_THAN, b"&lt;"), "a bare < was escaped"),
    (_outside_literals(_DECLARATION, b""), "an XML declaration inside the document was ignored"),
    (lambda xml: _COMMENT.sub(_space_hyphens, xml), "a comment holds a double hyphen"),
)
