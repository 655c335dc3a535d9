"""Which of the addresses on a page are those of services."""

import re
from collections import Counter
from functools import cached_property
from itertools import islice

from wsdlhunter.extract.listings.addresses import Evidence, Mention, mentions_in, service_key
from wsdlhunter.extract.listings.labels import (
    ADDRESS_LABELS,
    Label,
    environment_in,
    label_of,
    own_words,
    words_of,
)
from wsdlhunter.extract.listings.outline import LINE, Block
from wsdlhunter.scope.addresses import (
    Role,
    classify,
    has_endpoint_suffix,
    is_static,
)

_SOURCE_VIEW = re.compile(r"//(?:www\.)?(?:github|gitlab)\.com/.*/(?:tree|commits?|blame|edit)/")
_SERVICE_PATH = re.compile(
    r"soap|/(?:web_?)?services?/.|/ws/.|(?:service|[a-z]ws|(?-i:Port))(?:v?[\d_.]*)/?$|/ws/?$", re.I
)
_SOAP = re.compile(r"soap|wsdl|web[ -]?(?:servi|dienst)|servi[cç]\w+ web|web ?服务", re.I)
_REST = re.compile(r"\b(?:REST(?:ful)?|JSON)\b")
_OTHER_PROTOCOLS = frozenset({"rest", "restful", "json", "graphql", "grpc", "odata", "wadl"})
_IDENTIFIER = re.compile(r"/[A-Za-z0-9_]*[a-z][A-Z]\w*/?$")
_REST_PATH = re.compile(
    r"/rest(?:ful|api)?\b|/api/(?!.*(?:soap|service|ws\b))|json|odata|graphql|oauth", re.I
)


def service_mentions(root: Block, url: str, base: str) -> list[Mention]:
    mentions = list(mentions_in(root, url, base))
    for mention in mentions:
        mention.evidence = _by_form(mention)
    if unsure := [each for each in mentions if not each.evidence]:
        surroundings = _Surroundings(root, mentions)
        for mention in unsure:
            mention.evidence = surroundings.judge(mention)
    for mention in mentions:
        mention.service = service_key(mention.address) if mention.evidence else ""
    return [each for each in mentions if each.evidence]


def _by_form(mention: Mention) -> Evidence:
    if not mention.address.startswith("http"):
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

    def __init__(self, root: Block, mentions: list[Mention]) -> None:
        sure = [each for each in mentions if each.evidence]
        self.root = root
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

    @cached_property
    def speaks_of_soap(self) -> bool:
        """Whether the page says more of SOAP than of REST."""
        texts = [block.text for block in self.root.walk()]
        soap, rest = (sum(map(bool, map(word.search, texts))) for word in (_SOAP, _REST))
        return len(self.sure) > 1 or soap > rest

    def judge(self, mention: Mention) -> Evidence:
        address, role = mention.address, classify(mention.address)[1]
        if mention.in_prose or role in (Role.BULK, Role.ZIP, Role.INDEX):
            return Evidence.NONE
        if service_key(address) in self.sure:
            return Evidence.ENDPOINT
        is_document = is_static(address) and not address.lower().endswith(".xml")
        protocol = _protocol(mention.block, self.protocols)
        if (holder := mention.block.parent) and "soap" in words_of(holder.text[:80]):
            protocol = protocol or "soap"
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
        is_folder, is_labelled = mention.address.endswith("/"), label is Label.WSDL
        is_likely = is_likely and not is_folder
        if mention.is_written:
            return is_labelled or (label in ADDRESS_LABELS and (is_likely or protocol == "wsdl"))
        line = mention.block
        if line in self.served or (line.parent in self.served and label):
            return False  # A copy, a viewer or a help page, beside the address itself.
        if _says_wsdl(mention):
            is_repeated = self.wsdl_links[_column_of(mention)] > 1 and not is_folder
            return is_likely or is_repeated or is_labelled
        is_only_link = len(line.links) == 1 and line.text == mention.text
        return is_labelled and is_only_link and (is_likely or not own_words(mention.text[:80]))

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
            return bool(protocol) or self.speaks_of_soap or looks_like_one or share >= 0.5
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
        words = {word for each in short if each.kind is LINE for word in words_of(each.text)}
        words |= {"wadl"} & {each.text.lower() for each in short}
        other = "other" if words & _OTHER_PROTOCOLS else None
        known[record] = next((word for word in ("soap", "wsdl") if word in words), other)
    return known[record]
