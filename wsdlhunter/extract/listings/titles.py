"""The titles above an address, and which of them could be a service's name."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from urllib.parse import unquote

from wsdlhunter.extract.listings.addresses import Mention, without_addresses
from wsdlhunter.extract.listings.labels import Label, label_of, own_words, spaced, words_of
from wsdlhunter.extract.listings.outline import BOLD, Block, Kind, Link, is_phrase, length_of
from wsdlhunter.extract.listings.records import values_of

_NUMBERING = re.compile(r"^(?:\d{1,2}(?:\.\d{1,2})*[.)、]|\d{1,2}(?:\.\d{1,2})+ |[-*•·│├└─ ]+) ?")
_ADDRESS_WORD = r"(?:wsdl|urls?|endpoints?)"
_TRAILING_LABEL = re.compile(rf"(?: [-–(\[]? ?{_ADDRESS_WORD}(?: (?:for|file)\b.*)?[)\]]?)+$", re.I)
_LEADING_LABEL = re.compile(rf"^(?:the )?{_ADDRESS_WORD}(?: file)? (?:for|of)(?: the)? ", re.I)
_AFTER_NAME = re.compile(r" [-–—|] |[:：] | ?[(\[（] ?[)\]）]|——")
_FILE = re.compile(r"\S+\.(?:wsdl|asmx|svc|xml)|\S+\?wsdl", re.I)
_SCHEMELESS = re.compile(r"\S*/\S*[/?.]\S*|www\.\S+")
_PATH_WORDS = frozenset(
    {"service", "webservice", "ws", "api", "soap", "web", "wsdl", "the", "http"}
)
_SUBJECTS = (Label.COUNTRY, Label.LINK, Label.PROVIDER, Label.CATEGORY, Label.OTHER, Label.DATE)


class Source(Enum):
    """Where a title was found."""

    LABEL = auto()  # It is labelled as the name.
    HEADING = auto()
    RECORD = auto()  # It is the first text of a row, an item or a card.
    LINK = auto()
    LINE = auto()  # It stands before the address, or on the line above it.
    FILE = auto()
    PAGE = auto()


@dataclass(frozen=True, slots=True)
class Title:
    text: str
    block: Block  # All that it is the title of.
    source: Source
    href: str | None = None
    holder: Block | None = None  # The field or line that gives it.


def line_titles(mention: Mention) -> list[Title]:
    """What an address's own line calls it: a link's text, and the words before that."""
    line, titles = mention.block, []
    if line.kind is not Kind.LINE:
        return []
    if not mention.is_written and is_phrase(mention.text):
        source = Source.FILE if _FILE.fullmatch(mention.text) else Source.LINK
        titles.append(Title(cleaned(mention.text), line, source))
    before = line.text[:400].partition(mention.text)[0] if mention.text else line.text[:400]
    first = next((link for link in line.links[:1] if before.startswith(link.text)), None)
    lead = first.text if first and first.text else _AFTER_NAME.split(before)[0]
    if is_phrase(lead := cleaned(lead)) and (lead != before.strip() or length_of(lead) <= 5):
        titles.append(Title(lead, line, Source.LINE, first.href if first else None))
    return titles


def block_titles(block: Block, occupied: set[Block] | dict[Block, set[str]]) -> list[Title]:
    """A block's labelled name, its heading, or the text with which it starts."""
    titles = []
    if labelled := _labelled_name(block, occupied):
        titles.append(labelled)
    if block.kind is Kind.LINE:
        return titles
    if block.text:
        text = cleaned(without_addresses(block.text))
        source = Source.HEADING if 0 < block.rank <= BOLD else Source.LINE
        is_value = block.is_column and all(each.kind is Kind.LINE for each in block.children)
        # A column's heading names no one service, but a key above an address may.
        if len(text) <= 120 and not (is_value and block.label):
            titles.append(Title(text, block, source, _href(block.links)))
    elif not labelled and block.parent and (first := _first_text(block, occupied)):
        titles.append(first)
    return titles


def _labelled_name(block: Block, occupied: set[Block] | dict[Block, set[str]]) -> Title | None:
    fields = []
    for child in block.children:
        # A list's item, or a box, may only wrap a field.
        is_wrapper = not child.text and child not in occupied and len(child.children) <= 1
        for each in child.children if is_wrapper else [child]:
            if each.kind is Kind.FIELD and each.label in (Label.NAME, Label.SERVICE):
                fields.append(each)
    fields.sort(key=lambda each: (each.label is not Label.NAME, "title" not in each.text.lower()))
    for each in fields:
        lines = [inner for inner in each.children if inner.kind is Kind.LINE or inner.rank]
        is_translated = each not in occupied and each.label is Label.NAME
        values = [line.text for line in lines] or (values_of(each) if is_translated else [])
        if values and 0 < len(text := cleaned(without_addresses(values[0]))) <= 200:
            return Title(text, block, Source.LABEL, _href(lines[0].links) if lines else None, each)
    return None


def _first_text(block: Block, occupied: set[Block] | dict[Block, set[str]]) -> Title | None:
    for child in block.children[: 4 if block.kind is Kind.RECORD else 1]:
        line = child
        if (child.is_column and child.label is None and child.children) or (
            child.kind is Kind.BOX and child not in occupied and block.kind is Kind.RECORD
        ):
            line = child.children[0]
        if line in occupied or line.kind not in (Kind.LINE, Kind.SECTION) or line.is_code:
            continue
        linked = next((link.text for link in line.links[:1] if line.text.startswith(link.text)), "")
        text = cleaned(linked or _AFTER_NAME.split(line.text[:400])[0])
        if is_phrase(text) and is_name(text):
            return Title(text, block, Source.RECORD, _href(line.links), child)
    return None


def _href(links: list[Link]) -> str | None:
    return next((link.href for link in links if link.href[0] != "#"), None)


def cleaned(text: str) -> str:
    """A title without its number, and without a label such as "WSDL" at either end."""
    text = _NUMBERING.sub("", text[:400].strip()).strip(" :：-–—|,([（")
    return _LEADING_LABEL.sub("", _TRAILING_LABEL.sub("", text))


def is_name(text: str, address: str = "") -> bool:
    """Whether a title says more than "WSDL", "here" or "Test" does."""
    if _SCHEMELESS.fullmatch(text):
        return False
    if own_words(text):
        return True
    # "Address Service" is a label too, but not above .../AddressService.
    return bool(address) and label_of(text) in _SUBJECTS and likeness(text, address) == 1


def likeness(text: str, address: str) -> float:
    """The share of a title's letters that are in words which the address's path has too."""
    path = "".join(words_of(unquote(address.split("/", 3)[-1])))
    words = [w for w in words_of(spaced(text)) if w not in _PATH_WORDS and len(w) > 1]
    total = sum(map(len, words))
    return sum(len(w) for w in words if w.removesuffix("s") in path) / total if total else 0
