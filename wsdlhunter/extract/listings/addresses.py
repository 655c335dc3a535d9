"""Which of the addresses on a page are those of services."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from urllib.parse import unquote

from wsdlhunter.extract.listings.labels import Label, environment_in, own_words, words_of
from wsdlhunter.extract.listings.outline import Block, Kind, length_of
from wsdlhunter.scope.addresses import (
    Role,
    classify,
    endpoint_of,
    has_endpoint_suffix,
    is_reference,
    is_static,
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
    r"|[/.](?:your|my)[_-]?(?:own|web)?(?:server|host|domain|site|company|instance|org|store|url)"
    r"|//(?:www\.)?(?:your[\w-]*|(?:host|server|domain|site|machine)(?:[_-]?(?:name|address|ip|url))?"
    r"|ip(?:[_-]?address)?)(?:\.com|\.tld)?[:/]",
    re.I,
)
_EXAMPLE_HOST = re.compile(r"localhost|127\.0\.0\.1|(?:.*\.)?example\.(?:com|org|net)")
_SOURCE_VIEW = re.compile(r"//(?:www\.)?(?:github|gitlab)\.com/.*/(?:tree|commits?|blame|edit)/")
_SERVICE_PATH = re.compile(
    r"soap|/(?:web_?)?services?/.|/ws/.|(?:service|[a-z]ws|port)(?:v?[\d_.]*)/?$|/ws/?$", re.I
)
_SOAP = re.compile(r"soap|wsdl|web[ -]?(?:servi|dienst)|servi[cç]\w+ web|web ?服务", re.I)
_OTHER_PROTOCOLS = frozenset({"rest", "restful", "json", "graphql", "grpc", "odata", "wadl"})
_ADDRESS_LABELS = (Label.WSDL, Label.ENDPOINT, Label.LINK)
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
        return "://" in self.text

    @property
    def in_prose(self) -> bool:
        line = self.block.text
        return len(line) > 2 * _LONGEST or length_of(line) - length_of(self.text) > 8


def service_mentions(root: Block, url: str, base: str) -> list[Mention]:
    mentions: list[Mention] = []
    speaks_of_soap = False
    for block in root.walk():
        speaks_of_soap = speaks_of_soap or bool(_SOAP.search(block.text))
        if not block.is_code and (block.links or ":" in block.text or block.text[:1] == "/"):
            mentions += (each for each in _mentions(block, base) if not _illustrates(each, url))
    for mention in mentions:
        mention.evidence = _by_form(mention)
    known = Counter(_column_of(each) for each in mentions if each.evidence)
    protocols: dict[Block, str | None] = {}
    for mention in mentions:
        if not mention.evidence and not mention.in_prose:
            among_services = known[_column_of(mention)] > 0
            protocol = _protocol(mention.block, protocols)
            mention.evidence = _by_place(mention, protocol, speaks_of_soap, among_services)
        mention.service = service_key(mention.address)
    return [each for each in mentions if each.evidence]


def service_key(address: str) -> str:
    if _NOT_HTTP.match(address):
        return address
    endpoint = canonical(endpoint_of(address)).rstrip("/")
    return endpoint.lower() if has_endpoint_suffix(endpoint) else endpoint


def without_addresses(text: str) -> str:
    return _WRITTEN.sub("", text) if ":" in text else text


def _mentions(block: Block, base: str) -> Iterator[Mention]:
    shown = set()
    for href, text in block.links:
        if href[0] != "#" and (address := _address(href, base)):
            # An address in full that links to a viewer, or to another page, is the one meant.
            is_other = _WRITTEN.fullmatch(text) and "wsdl" in text.lower() != href.lower()
            if not is_other or "wsdl" in href.lower():
                shown.add(text)
                yield Mention(address, block, text)
    written = [_trimmed(each) for each in _WRITTEN.findall(block.text)]
    for text in written or ([block.text] if _PATH.fullmatch(block.text) else []):
        if text not in shown and (address := _address(text, base)):
            yield Mention(address, block, text)


def _address(text: str, base: str) -> str | None:
    if len(text) > _LONGEST or _PLACEHOLDER.search(unquote(text)):
        return None
    if _NOT_HTTP.match(text):
        return without_password(text)
    address = resolve(base, text)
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
    """Tutorials tell of services on the reader's own machine, or at example.com."""
    host = host_of(mention.address)
    if not _EXAMPLE_HOST.fullmatch(host) or host == host_of(url):
        return False
    holder = mention.block.parent
    return mention.in_prose or not (holder and holder.kind in (Kind.FIELD, Kind.RECORD))


def _by_form(mention: Mention) -> Evidence:
    if _NOT_HTTP.match(mention.address):
        return Evidence.ENDPOINT
    address, role = classify(mention.address)
    if role is Role.WSDL and not _SOURCE_VIEW.search(address):
        mention.address = address
        return Evidence.WSDL
    if role is Role.ENDPOINT and has_endpoint_suffix(address):
        mention.address = address
        return Evidence.ENDPOINT
    return Evidence.NONE


def _by_place(
    mention: Mention, protocol: str | None, speaks_of_soap: bool, among_services: bool
) -> Evidence:
    """Judge an address that could be any page's, by its label and by what stands near it."""
    address, (_, role) = mention.address, classify(mention.address)
    label = _label_over(mention.block)
    says_wsdl = "wsdl" in words_of(mention.text[:80]) and not own_words(mention.text[:80])
    if role in (Role.BULK, Role.ZIP, Role.INDEX) or protocol == "other":
        return Evidence.NONE
    is_document = is_static(address) and not address.lower().endswith(".xml")
    if is_document or (address.count("/") == 3 and address.endswith("/") and label is Label.LINK):
        return Evidence.NONE
    if role is Role.LIKELY and (says_wsdl or label in _ADDRESS_LABELS):
        return Evidence.WSDL
    if not mention.is_written:
        return Evidence.WSDL if says_wsdl and label is Label.WSDL else Evidence.NONE
    if label is Label.WSDL or (label is Label.LINK and protocol == "wsdl"):
        return Evidence.WSDL
    if is_static(address) or label is Label.OTHER or label is Label.DESCRIPTION:
        return Evidence.NONE
    looks_like_one = bool(_SERVICE_PATH.search(address.split("/", 3)[3].partition("?")[0]))
    if label is Label.ENDPOINT:
        is_service = speaks_of_soap or among_services or protocol is not None
    elif label in (Label.LINK, Label.ENVIRONMENT):
        is_service = protocol is not None or (looks_like_one and (speaks_of_soap or among_services))
    else:
        is_service = looks_like_one and among_services
    return Evidence.ENDPOINT if is_service else Evidence.NONE


def _label_over(line: Block) -> Label | None:
    """The label of the field or section that a line is directly in."""
    for block, _ in zip(line.lineage(), range(4), strict=False):
        if block is not line and block.text:
            if "soap" in words_of(block.text[:80]) and not own_words(block.text[:80]):
                return Label.WSDL if block.label is Label.WSDL else Label.ENDPOINT
            return block.label or (Label.ENVIRONMENT if environment_in(block.text) else None)
    return None


def _column_of(mention: Mention) -> tuple[object, ...]:
    """What the addresses in one column of a table, or in the items of one list, have in common."""
    return tuple(
        (block.kind, block.text if block.is_column or block.label else "")
        for block, _ in zip(mention.block.lineage(), range(3), strict=False)
    )


def _protocol(line: Block, known: dict[Block, str | None]) -> str | None:
    """What the record around a line gives as its protocol: "soap", "wsdl" or "other"."""
    record = line.parent and (line.parent.parent if line.parent.text else line.parent)
    if record is None:
        return None
    if record not in known:
        values = (each.children[0] if each.children else each for each in record.children[:30])
        words = {word for each in values if len(each.text) < 16 and each.kind is Kind.LINE
                 for word in words_of(each.text)}  # fmt: skip
        other = "other" if words & _OTHER_PROTOCOLS else None
        known[record] = next((word for word in ("soap", "wsdl") if word in words), other)
    return known[record]
