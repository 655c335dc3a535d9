"""Pick WSDLs and schemas out of many files, and tell which of them are roots."""

import re
import unicodedata
from collections.abc import Callable, Container, Iterable, Mapping
from urllib.parse import unquote

from wsdlhunter.wsdl.document import Document, Unreadable
from wsdlhunter.wsdl.xml.sniff import root_element, sniff

HEAD_BYTES = 4096

_ROOT_NAMES = ("definitions", "description", "schema")
# A script's warnings, which may come before a document, open with one of these.
_LOOSE_TAGS = ("br", "b", "font", "div", "p", "pre", "table")
_OPENING = re.compile(
    rb"<(?:\?xml|!--|!DOCTYPE|(?:br|b|font|div)\b|(?:[\w.-]+:)?(?:definitions|description|schema)\s)"
)


def may_be_document(head: bytes) -> bool:
    """False if a file that starts so is no WSDL or schema, and need not be read further."""
    root = root_element(head)
    if root and root[1] not in _LOOSE_TAGS:
        return root[1] in _ROOT_NAMES
    return bool(_OPENING.search(head.replace(b"\0", b"")))


def read_whole(head: bytes, read: Callable[[int], bytes], limit: int) -> bytes:
    """Read on from `head`. Of a large file that is no document, the start is enough."""
    if not may_be_document(head):
        return head
    body = head + read(max(0, limit + 1 - len(head)))
    if len(body) > limit and sniff(body):
        raise too_large(limit)
    return body


def too_large(limit: int) -> Unreadable:
    return Unreadable("too-large", f"larger than {limit:,} bytes (WSDLHUNTER_MAX_DOCUMENT_BYTES)")


def claims_to_be_wsdl(name: str) -> bool:
    """Content decides what is read, but such a file is not passed over in silence."""
    return name.lower().endswith(".wsdl")


def is_litter(name: str) -> bool:
    """What macOS and version control leave among a user's files."""
    return name in ("__MACOSX", ".git", ".hg", ".svn") or name.startswith("._")


def folded(name: str) -> str:
    """The form in which Windows and macOS take two names to be the same."""
    return unicodedata.normalize("NFC", name).casefold()


def spellings(location: str) -> list[str]:
    """The names that a location may mean: `a%20b` is `a b`, unless a file is really called so."""
    path, mark, query = location.partition("?")
    # Downloaders keep a query in the file's name, and on Windows write its `?` as `@`.
    forms = [location, f"{path}@{query}"] if mark else [location]
    if mark and path.lower().endswith((".xsd", ".wsdl")):
        forms.append(path)
    decoded = [unquote(form, errors="surrogateescape") for form in forms]
    return list(dict.fromkeys(decoded + forms))


def has_service(document: Document) -> bool:
    return document.tree.find("{*}service") is not None


def is_root(
    rank: tuple[bool, str], reaches: Container[str], importers: Iterable[tuple[bool, str]]
) -> bool:
    """Is a WSDL a root, given the WSDLs that it reaches and those that reach it?

    Each is ranked as (has no service, name). One that another imports is part of that one; in a
    cycle the first by rank stands for all.
    """
    return all(other[1] in reaches and rank <= other for other in importers)


def roots_among(wsdls: Mapping[str, tuple[bool, set[str]]]) -> list[str]:
    """`wsdls` tells of each whether it has a service, and all that its closure holds."""
    importers: dict[str, list[tuple[bool, str]]] = {}
    for name, (serves, reaches) in wsdls.items():
        for other in reaches - {name}:
            importers.setdefault(other, []).append((not serves, name))
    return [
        name
        for name, (serves, reaches) in wsdls.items()
        if is_root((not serves, name), reaches, importers.get(name, ()))
    ]
