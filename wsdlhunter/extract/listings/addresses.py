"""The addresses that a page gives, in links and in text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from urllib.parse import unquote

from wsdlhunter.extract.discovery.namespaces import NAMESPACE
from wsdlhunter.extract.listings.labels import ADDRESS_LABELS
from wsdlhunter.extract.listings.outline import FIELD, Block, length_of
from wsdlhunter.scope.addresses import (
    Role,
    classify,
    endpoint_of,
    has_endpoint_suffix,
    is_reference,
)
from wsdlhunter.urls import canonical, host_of, resolve, without_password

_WRITTEN = re.compile(
    r"(?:https?://|net\.(?:tcp|pipe|msmq)://|\bjms:(?=[\w/]))[^\s\"“”«»`\u3000-\u303f\uff00-\uffef]+",
    re.I,
)
_NOT_HTTP = re.compile(r"net\.(?:tcp|pipe|msmq)://|jms:", re.I)
_PATH = re.compile(r"/[\w./-]+(?:\?wsdl|\.wsdl|\.asmx|\.svc)", re.I)
_AFTER_ADDRESS = re.compile(r"(?<=[?.]wsdl)[^\w&=./-].*|(?<=wsdl|asmx)[^\x00-\x7f].*", re.I)
_PLACEHOLDER = re.compile(
    r"[{}<>$*…]|\.\.\.|\[[a-z_ -]+\]|%[a-z_]{3,}%|(?<![a-z])x{3,}(?![a-z])|/:[a-z]"
    r"|[/.](?:your|my)[_-]?(?:own|web)?(?:server|host|domain|site|company|instance|org|store|url)\b"
    r"|//(?:www\.)?(?:your[\w-]*|(?:host|server|domain|site|machine)(?:[_-]?(?:name|address|ip|url))?"
    r"|ip(?:[_-]?address)?)(?:\.com|\.tld)?[:/]",
    re.I,
)
_NOBODYS_HOST = re.compile(r"localhost|127\.0\.0\.1|(?:www\.)?example\.(?:com|org|net)")
_EXAMPLE_HOST = re.compile(r"\.example\.(?:com|org|net)$")
_FOR_EXAMPLE = re.compile(
    r"for (?:example|instance)|\be\.g\b|such as|例如|比如|z\. ?b\.|zum beispiel|p[ao]r e[xj]empl",
    re.I,
)
_TUTORIAL = re.compile(r"tutori[ae]l|how[ -]to|walkthrough|教程|anleitung", re.I)
_WRAPPED = re.compile(r"=(https?(?:://|%3a)[^&]+)", re.I)  # In a link to a viewer or a cache.
_LONGEST = 2000


class Evidence(IntEnum):
    """How a mention is known to be a service's address."""

    NONE = 0
    ENDPOINT = 1
    WSDL = 2


@dataclass(slots=True, eq=False)
class Mention:
    """One place where a page gives an address."""

    address: str
    block: Block
    text: str  # The words that stand for it: a link's text, or the address as written.
    evidence: Evidence = Evidence.NONE
    service: str = ""  # What the addresses of one service have in common.

    @property
    def is_written(self) -> bool:
        return bool(_WRITTEN.match(self.text)) or self.text[:1] == "/"

    @property
    def in_prose(self) -> bool:
        line = self.block.text
        return len(line) > 2 * _LONGEST or length_of(line) - length_of(self.text) > 8


def mentions_in(root: Block, url: str, base: str) -> Iterator[Mention]:
    """Every address that could be a service's, and that does not merely illustrate."""
    for block in root.walk():
        if not block.is_code and (block.links or ":" in block.text or block.text[:1] == "/"):
            yield from (each for each in _mentions(block, base) if not _illustrates(each, url))


def service_key(address: str) -> str:
    if _NOT_HTTP.match(address):
        return address
    endpoint = canonical(endpoint_of(address)).rstrip("/")
    return endpoint.lower() if has_endpoint_suffix(endpoint) else endpoint


def without_addresses(text: str) -> str:
    return _WRITTEN.sub("", text) if ":" in text else text


def _mentions(block: Block, base: str) -> Iterator[Mention]:
    shown = set()
    # Most links are a menu's, and need not be resolved.
    is_likely = block.has_address or bool(block.parent and block.parent.label in ADDRESS_LABELS)
    for href, text in block.links:
        # A link to a viewer, or to another page, may show the address that is meant.
        shows_another = text[:4] == "http" and "wsdl" in text.lower() and "wsdl" not in href.lower()
        if shows_another or href[0] == "#" or not (is_likely or "wsdl" in text.lower()):
            continue
        if address := _address(href, base):
            shown.add(text)
            yield Mention(address, block, text)
    written = [_trimmed(each) for each in _WRITTEN.findall(block.text)] if ":" in block.text else []
    for text in written or ([block.text] if _PATH.fullmatch(block.text) else []):
        if text not in shown and (address := _address(text, base)):
            yield Mention(address, block, text)


def _address(text: str, base: str) -> str | None:
    if len(text) > _LONGEST or _PLACEHOLDER.search(unquote(text)):
        return None
    if _NOT_HTTP.match(text):
        return without_password(text)
    address = resolve(base, text)
    if address and (inner := _WRAPPED.search(address)):
        wrapped = resolve(base, unquote(inner[1]))
        address = wrapped if wrapped and classify(wrapped)[1] is Role.WSDL else address
    return address if address and not is_reference(address) else None


def _trimmed(text: str) -> str:
    """Without the punctuation of the sentence around it. Three dots show that it was cut."""
    if text.endswith("..."):
        return text
    text = _AFTER_ADDRESS.sub("", text[: _LONGEST + 1]).rstrip(".,;:!?'’")
    for opening, closing in ("()", "[]", "<>"):
        if text.endswith(closing) and text.count(closing) > text.count(opening):
            text = text[:-1].rstrip(".,;")
    return text


def _illustrates(mention: Mention, url: str) -> bool:
    """A namespace, an example, or a tutorial's service on the reader's own machine."""
    host, line, holder = host_of(mention.address), mention.block, mention.block.parent
    is_value = holder is not None and holder.kind is FIELD
    if holder and is_value and NAMESPACE.search(holder.text):
        return True
    before = line.text[:_LONGEST].partition(mention.text)[0] if mention.is_written else ""
    if _FOR_EXAMPLE.search(f"{holder.text if holder and is_value else ''} {before[-80:]}"):
        return True
    if _NOBODYS_HOST.fullmatch(host) and host != host_of(url):
        # A server's own list may call it localhost, but in a table or as a labelled link.
        return not (holder and is_value and (holder.is_column or line.links))
    titles = (each.text for each in line.lineage() if each.rank == 1)
    is_made_up = _EXAMPLE_HOST.search(host) and host != host_of(url)
    return mention.in_prose and bool(is_made_up or any(map(_TUTORIAL.search, titles)))
