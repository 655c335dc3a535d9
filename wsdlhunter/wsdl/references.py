"""Find the imports and includes of a document, and work out where each points."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urljoin

from wsdlhunter.urls import host_of, without_password
from wsdlhunter.wsdl.xml.namespaces import WELL_KNOWN, WSDL11, WSDL20_ALL, XML, XSD_ALL, tags
from wsdlhunter.wsdl.xml.repair import Element

XML_BASE = f"{{{XML}}}base"

_IMPORTS = tags(XSD_ALL, "import", "include", "redefine", "override")
_IMPORTS |= tags((WSDL11, *WSDL20_ALL, ""), "import", "include")
_OF_INTEREST = [
    f"{{*}}{name}" for name in ("import", "include", "redefine", "override", "types", "schema")
]
_DRIVE = re.compile(r"[A-Za-z]:/")
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")


@dataclass(frozen=True, slots=True)
class Reference:
    location: str
    """Absolute, without a fragment."""
    written: str
    namespace: str | None = None
    well_known: bool = False
    """Toolkits know the namespace, so the service is complete even if this can't be had."""

    @property
    def needs_no_download(self) -> bool:
        """The schema for schemas is part of every toolkit, and many refuse a second copy."""
        return self.namespace in XSD_ALL and host_of(self.location) == "www.w3.org"


def import_nodes(holder: Element, depth: int = 0) -> Iterator[tuple[Element, str]]:
    """Yield each import or include that names a location, and the attribute that holds it."""
    for node in holder.iterchildren(_OF_INTEREST):
        if node.tag not in _IMPORTS:
            if depth < 2:  # The deepest are in a schema in `types`.
                yield from import_nodes(node, depth + 1)
        elif node.get("schemaLocation") is not None:
            yield node, "schemaLocation"
        elif node.get("location") is not None:
            yield node, "location"


def location_of(node: Element, written: str, url: str) -> str | None:
    """An empty location, or a bare fragment, names a schema in this same document."""
    if not written.partition("#")[0].strip():
        return None
    for holder in reversed([node, *node.iterancestors()]):
        if base := holder.get(XML_BASE):
            url = absolute(base, url)
    return absolute(written, url)


def find_references(root: Element, url: str, problems: list[str]) -> tuple[Reference, ...]:
    found: dict[Reference, None] = {}
    for node, attribute in import_nodes(root):
        written, namespace = node.get(attribute, ""), node.get("namespace")
        if location := location_of(node, written, url):
            found[Reference(location, written, namespace, namespace in WELL_KNOWN)] = None
    for written in dict.fromkeys(reference.written for reference in found):
        if "\\" in written or " " in written.strip():
            problems.append(f"the location {without_password(written)} has backslashes or spaces")
    return tuple(found)


def standard_prefixes(xml: bytes, prefixes: Mapping[str, tuple[str, ...]]) -> frozenset[str]:
    """The prefixes by which a document may name a standard's type, element or attribute.

    Searching the text spares most documents a walk over their attributes.
    """
    starts = {}
    for prefix, namespaces in {"xml": (XML,), **prefixes}.items():
        for namespace in WELL_KNOWN.intersection(namespaces):
            if namespace in XSD_ALL:
                starts[f"{prefix}:schema".lstrip(":").encode()] = prefix
            elif prefix or namespace not in (WSDL11, *WSDL20_ALL):
                starts[f"{prefix}:".lstrip(":").encode()] = prefix
    # One pass for each kind of quote. The prefix `http` must not be seen in every URL.
    start = b"(%b)(?!/)" % b"|".join(map(re.escape, sorted(starts, reverse=True)))
    quotes = (b'"', b"'") if b"'" in xml else (b'"',)
    return frozenset(starts[each] for q in quotes for each in set(re.findall(q + start, xml)))


def absolute(written: str, base: str) -> str:
    """Resolve a location as its author meant it. One that is past repair is kept as it is."""
    location = written.partition("#")[0].strip()
    if not location.isprintable():
        location = "".join(line.strip() for line in location.splitlines()).replace("\t", "")
    path, mark, query = location.partition("?")
    shared_folder = path.startswith("\\\\")
    path = path.replace("\\", "/")
    if shared_folder:
        path = f"file:{path}"
    elif _DRIVE.match(path):
        path = f"file:///{path}"
    elif scheme := _SCHEME.match(path):
        path = scheme[0].lower() + path[scheme.end() :]
    if path.startswith("file:/"):  # Or it would take the host of a base that is on a share.
        path, base = re.sub("^file:/{4,}", "file://", path), "file:///"
    location = (path + mark + query).replace(" ", "%20")
    with suppress(ValueError):
        location = urljoin(base, location)
    return without_password(location) if "@" in location and "://" in location else location
