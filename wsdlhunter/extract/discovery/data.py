"""The addresses in JSON, XML and feeds, without those that the data marks as actions."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from wsdlhunter.extract.html import parse_html
from wsdlhunter.wsdl.xml.repair import read_xml

_ADDRESS = re.compile(
    r"(?:https?://|\.{0,2}/[\w~%])[^\s<>{}]*"
    r"|[\w%./-]+\.(?:s?html?|aspx?|jsp|php|json|xml|wsdl|asmx|svc)(?:\?[^\s<>{}]*)?",
    re.I,
)
_RELATIVE = re.compile(r"[\w?][^\s<>{}:]*")
_NAMES_LINK = re.compile(r"(?:href|link|url|^next)$", re.I)
_NAMES_NO_PLACE = re.compile(r"(?:namespace|^t?ns|schemalocation|\$schema|@context|action)$", re.I)
_NAMES_METHOD = re.compile(r"(?:methods?|verbs?|^type|^allow(?:ed)?)$", re.I)
_WRITES = {"post", "put", "patch", "delete"}

# An address, and what the data calls it.
Named = tuple[str, str]


def addresses_in(text: str) -> list[Named] | None:
    """None unless the text is JSON, or XML other than a web page."""
    with suppress(ValueError, RecursionError):
        if text[:200].lstrip().startswith(("{", "[")):
            return list(_in_json("", json.loads(text, strict=False)))
        return list(_in_xml(text))
    return None


def _in_json(name: str, value: Any) -> Iterator[Named]:
    if isinstance(value, str):
        yield from _in_value(name, value)
    elif isinstance(value, list):
        for each in value:
            yield from _in_json(name, each)
    elif isinstance(value, dict) and not _writes(value):
        for key, each in value.items():
            # In {"delete": {"href": ...}} it is the outer key that tells.
            yield from _in_json(f"{name.rpartition(' ')[2]} {value.get('rel', '')} {key}", each)


def _in_xml(text: str) -> Iterator[Named]:
    for node in read_xml(text).iter("*"):
        values = {str(name): str(value) for name, value in node.items()}
        if not _writes(values):
            for name, value in (*values.items(), (str(node.tag), node.text or "")):
                yield from _in_value(f"{node.tag!s} {values.get('rel', '')} {name}", value)


def _in_value(name: str, value: str) -> Iterator[Named]:
    key, value = name.rpartition(" ")[2], value.strip()
    if _NAMES_NO_PLACE.search(key):
        return
    if _ADDRESS.fullmatch(value) or (_NAMES_LINK.search(key) and _RELATIVE.fullmatch(value)):
        yield value, name
    elif "href" in value:  # A feed's entry holds HTML as text.
        for link in parse_html(value).iter("a"):
            yield link.get("href", ""), ""
    elif "://" in value:
        yield from ((url.rstrip(".,;)"), "") for url in re.findall(r"https?://[^\s<>\"']+", value))


def _writes(members: Mapping[str, Any]) -> bool:
    """Does it describe a request other than GET? A SOAP service's entry may well say POST."""
    said = " ".join(str(value) for key, value in members.items() if _NAMES_METHOD.search(key))
    methods = set(re.findall(r"\w+", said))
    # A blog's entry has the type `post`.
    is_write = members.get("type") != "post" and bool({each.lower() for each in methods} & _WRITES)
    is_write &= "GET" not in methods
    return is_write and not any("wsdl" in str(value).lower() for value in members.values())
