"""Which of the addresses on a page are those of services."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import islice
from typing import Any
from urllib.parse import unquote

from lxml import etree

from wsdlhunter.extract.html import Element
from wsdlhunter.extract.listings.labels import (
    ADDRESS_LABELS,
    Label,
    environment_in,
    label_of,
    own_words,
    words_of,
)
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
_NOBODYS_HOST = re.compile(r"localhost|127\.0\.0\.1|(?:www\.)?example\.(?:com|org|net)")
_EXAMPLE_HOST = re.compile(r"\.example\.(?:com|org|net)$")
_FOR_EXAMPLE = re.compile(
    r"for (?:example|instance)|\be\.g\b|such as|例如|比如|z\. ?b\.|zum beispiel|p[ao]r e[xj]empl",
    re.I,
)
_TUTORIAL = re.compile(r"tutori[ae]l|how[ -]to|walkthrough|教程|anleitung", re.I)
_NAMESPACE = re.compile(r"name ?space|xmlns|soap ?action|namensraum|espac\w+ de nom|命名空间", re.I)
_WRAPPED = re.compile(r"=(https?(?:://|%3a)[^&]+)", re.I)  # In a link to a viewer or a cache.
_SOURCE_VIEW = re.compile(r"//(?:www\.)?(?:github|gitlab)\.com/.*/(?:tree|commits?|blame|edit)/")
_SERVICE_PATH = re.compile(
    r"soap|/(?:web_?)?services?/.|/ws/.|(?:service|[a-z]ws|port)(?:v?[\d_.]*)/?$|/ws/?$", re.I
)
_SOAP = re.compile(r"soap|wsdl|web[ -]?(?:servi|dienst)|servi[cç]\w+ web|web ?服务", re.I)
_OTHER_PROTOCOLS = frozenset({"rest", "restful", "json", "graphql", "grpc", "odata", "wadl"})
_SURE_SIGNS = (
    b"wsdl",
    b".asmx",
    b".svc",
    b".jws",
    b"net.tcp:",
    b"net.pipe:",
    b"net.msmq:",
    b"jms:",
)
_WEAK_SIGNS = re.compile(
    r"soap|web[ -]?(?:servi|dienst|服务)|servi\w+ web|://\S{1,200}(?:service|/ws\b)".encode()
)
_IDENTIFIER = re.compile(r"/[A-Za-z0-9_]*[a-z][A-Z]\w*/?$")
_REST_PATH = re.compile(r"/rest(?:ful|api)?\b|/api/v\d|json|odata|graphql|oauth", re.I)
_WRITES_ADDRESS = etree.XPath(
    "boolean(//text()[contains(., '://')][not(parent::script or parent::style)]"
    " | //input[contains(@value, '://')])"
)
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


def may_list_services(document: Any) -> bool:
    """A quick look at a page's source, which spares most pages any further reading."""
    if isinstance(document, Element):
        source = etree.tostring(document, encoding="utf-8").lower()
    else:
        try:
            source = json.dumps(document, ensure_ascii=False).encode(errors="replace").lower()
        except RecursionError:
            return True
    if any(sign in source for sign in _SURE_SIGNS):
        return True
    if isinstance(document, Element):
        # Any other address is written out, and markup may split it.
        if not _WRITES_ADDRESS(document):
            return False
        boxes = " ".join(box.get("value", "") for box in document.iter("input")).encode()
        source = (etree.tostring(document, encoding="utf-8", method="text") + boxes).lower()
    return any(sign in source for sign in _SURE_SIGNS) or bool(_WEAK_SIGNS.search(source))


def service_mentions(root: Block, url: str, base: str) -> list[Mention]:
    mentions: list[Mention] = []
    speaks_of_soap = False
    for block in root.walk():
        speaks_of_soap = speaks_of_soap or bool(_SOAP.search(block.text))
        if not block.is_code and (block.links or ":" in block.text or block.text[:1] == "/"):
            mentions += (each for each in _mentions(block, base) if not _illustrates(each, url))
    for mention in mentions:
        mention.evidence = _by_form(mention)
    surroundings = _Surroundings(mentions, speaks_of_soap)
    for mention in mentions:
        mention.evidence = mention.evidence or surroundings.judge(mention)
        mention.service = service_key(mention.address) if mention.evidence else ""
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
        # A link to a viewer, or to another page, may show the address that is meant.
        shows_another = text[:4] == "http" and "wsdl" in text.lower() and "wsdl" not in href.lower()
        if shows_another or not _may_be_service(href, text, block):
            continue
        if address := _address(href, base):
            shown.add(text)
            yield Mention(address, block, text)
    written = [_trimmed(each) for each in _WRITTEN.findall(block.text)]
    for text in written or ([block.text] if _PATH.fullmatch(block.text) else []):
        if text not in shown and (address := _address(text, base)):
            yield Mention(address, block, text)


def _may_be_service(href: str, text: str, line: Block) -> bool:
    """Most links are a menu's, and need not be resolved."""
    if href[0] == "#":
        return False
    in_field = line.parent is not None and line.parent.label in ADDRESS_LABELS
    return in_field or line.has_address or "wsdl" in text.lower() or "://" in text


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
    is_value = holder is not None and holder.kind is Kind.FIELD
    if holder and is_value and _NAMESPACE.search(holder.text):
        return True
    before = line.text[:_LONGEST].partition(mention.text)[0] if mention.is_written else ""
    if _FOR_EXAMPLE.search(f"{holder.text if holder and is_value else ''} {before[-80:]}"):
        return True
    if _NOBODYS_HOST.fullmatch(host) and host != host_of(url):
        # A server's own list may call it localhost, but in a table or as a labelled link.
        return not (holder and is_value and (holder.is_column or line.links))
    titles = (each.text for each in line.lineage() if each.rank == 1)
    is_lesson = _EXAMPLE_HOST.search(host) and host != host_of(url)
    return mention.in_prose and bool(is_lesson or any(map(_TUTORIAL.search, titles)))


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


class _Surroundings:
    """Judges an address that could be any page's, by its label and by what stands near it."""

    def __init__(self, mentions: list[Mention], speaks_of_soap: bool) -> None:
        sure = [each for each in mentions if each.evidence]
        self.speaks_of_soap = speaks_of_soap or bool(sure)
        self.columns = Counter(_column_of(each) for each in mentions if each.is_written)
        self.sure_columns = Counter(_column_of(each) for each in sure if each.is_written)
        self.wsdl_links = Counter(
            column for column, _ in {(_column_of(m), m.address) for m in mentions if _says_wsdl(m)}
        )
        self.served = {holder for each in sure for holder in islice(each.block.lineage(), 2)}
        # The start that several services' addresses share is no service itself.
        self.folders = {each.address.partition("?")[0].rpartition("/")[0] for each in sure}
        self.sure = {service_key(each.address) for each in sure}
        self.protocols: dict[Block, str | None] = {}

    def judge(self, mention: Mention) -> Evidence:
        address, role = mention.address, classify(mention.address)[1]
        if mention.in_prose or role in (Role.BULK, Role.ZIP, Role.INDEX):
            return Evidence.NONE
        if service_key(address) in self.sure:
            return Evidence.ENDPOINT
        is_document = is_static(address) and not address.lower().endswith(".xml")
        protocol = _protocol(mention.block, self.protocols)
        if is_document or protocol == "other" or address.rstrip("/") in self.folders:
            return Evidence.NONE
        label = _label_before(mention) or _label_over(mention.block)
        if self._is_wsdl(mention, role is Role.LIKELY, label, protocol):
            return Evidence.WSDL
        is_endpoint = mention.is_written and self._is_endpoint(mention, label, protocol)
        return Evidence.ENDPOINT if is_endpoint else Evidence.NONE

    def _is_wsdl(
        self, mention: Mention, is_likely: bool, label: Label | None, protocol: str | None
    ) -> bool:
        is_likely = is_likely and not mention.address.endswith("/")
        if mention.is_written:
            return label is Label.WSDL or (
                label in ADDRESS_LABELS and (is_likely or protocol == "wsdl")
            )
        line = mention.block
        if line in self.served or (line.parent in self.served and label):
            return False  # A copy, a viewer or a help page, beside the address itself.
        if _says_wsdl(mention):
            is_repeated = self.wsdl_links[_column_of(mention)] > 1 and not mention.address.endswith(
                "/"
            )
            return is_likely or is_repeated or label is Label.WSDL
        is_only_link = len(line.links) == 1 and line.text == mention.text
        return (
            label is Label.WSDL and is_only_link and (is_likely or not own_words(mention.text[:80]))
        )

    def _is_endpoint(self, mention: Mention, label: Label | None, protocol: str | None) -> bool:
        path = "/" + mention.address.split("/", 3)[3].partition("?")[0]
        is_page = is_static(mention.address) or (
            label is Label.LINK and path.rpartition("/")[2].isdigit()
        )
        if protocol is None and (is_page or _REST_PATH.search(path)):
            return False
        looks_like_one = bool(_SERVICE_PATH.search(path))
        column = _column_of(mention)
        share = self.sure_columns[column] / self.columns[column]
        if label is Label.ENDPOINT:
            return self.speaks_of_soap or looks_like_one
        is_service_like = looks_like_one or bool(_IDENTIFIER.search(path))
        if label in (Label.LINK, Label.ENVIRONMENT):
            return bool(protocol) or share >= 0.5 or (is_service_like and self.speaks_of_soap)
        if label not in (None, Label.SERVICE):
            return False
        if self.sure:
            return is_service_like and share >= 0.3
        return looks_like_one and self.speaks_of_soap and self.columns[column] > 1


def _says_wsdl(mention: Mention) -> bool:
    return "wsdl" in words_of(mention.text[:80]) and not own_words(mention.text[:80])


def _label_before(mention: Mention) -> Label | None:
    """The label in a short sentence, such as "The SOAP endpoint is at ..."."""
    before = mention.block.text.partition(mention.text)[0] if mention.is_written else ""
    labels = {label_of(word) for word in words_of(before[-80:])}
    return next((label for label in (Label.WSDL, Label.ENDPOINT) if label in labels), None)


def _label_over(line: Block) -> Label | None:
    """The label of the field or section that a line is directly in."""
    for block in islice(line.lineage(), 1, 4):
        if not block.text:
            continue
        if block.label is not Label.WSDL and "soap" in words_of(block.text[:80]):
            return block.label if own_words(block.text[:80]) else Label.ENDPOINT
        return block.label or (Label.ENVIRONMENT if environment_in(block.text) else None)
    return None


def _column_of(mention: Mention) -> tuple[object, ...]:
    """What the addresses in one column of a table, or in the items of one list, have in common."""
    return tuple(
        (block.kind, block.text if block.is_column or block.label else "")
        for block in islice(mention.block.lineage(), 3)
    )


def _protocol(line: Block, known: dict[Block, str | None]) -> str | None:
    """What the record around a line gives as its protocol: "soap", "wsdl" or "other"."""
    record = line.parent and (line.parent.parent if line.parent.text else line.parent)
    if record is None:
        return None
    if record not in known:
        texts = (each for child in record.children[:30] for each in (child, *child.children[:1]))
        short = [each for each in texts if len(each.text) < 16]
        words = {word for each in short if each.kind is Kind.LINE for word in words_of(each.text)}
        words |= {"wadl"} & {each.text.lower() for each in short}
        other = "other" if words & _OTHER_PROTOCOLS else None
        known[record] = next((word for word in ("soap", "wsdl") if word in words), other)
    return known[record]
