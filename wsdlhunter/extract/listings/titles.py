"""The texts that stand as titles over an address, whether as its name or as something else."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from wsdlhunter.extract.listings.addresses import Mention, without_addresses
from wsdlhunter.extract.listings.labels import Label, environment_in, label_of, own_words
from wsdlhunter.extract.listings.layout import Layout
from wsdlhunter.extract.listings.outline import (
    BOLD,
    BOX,
    FIELD,
    LINE,
    RECORD,
    SECTION,
    Block,
    Link,
    is_phrase,
    length_of,
)
from wsdlhunter.extract.listings.records import HANDED_DOWN, values_of

# Bullets, signs, and a chapter's number.
_ORNAMENT = re.compile(r"^(?:[^\w(\[\"'.【《]+|\d{1,2}(?:\.\d{1,2})*[.)、](?!\d)|\d+\.[\d.]+ )+")
_NAMESPACE = re.compile(r"^\{\S*\}")
_ADDRESS_WORD = r"(?:wsdls?|urls?|endpoints?)"
_TRAILING_LABEL = re.compile(
    rf"(?: [-–(\[]? ?{_ADDRESS_WORD}(?: (?:for|file|definition|location)\b.*)?[)\]]?)+$", re.I
)
_LEADING_LABEL = re.compile(
    rf"^(?:the )?{_ADDRESS_WORD}(?: file)? (?:for|of|de|do|du|für)(?: the)? ", re.I
)
_AFTER_NAME = re.compile(r" [-–—|] |: |：| ?[(\[（] ?[)\]）]|——")
_FILE = re.compile(r"\S+\.(?:wsdl|asmx|svc|xml)|\S+\?wsdl", re.I)
_SCHEMELESS = re.compile(r"/\S*|\S*/\S*[/?.]\S*|www\.\S+")
_LABELLED = re.compile(r"(.{2,30}?) ?(?:[:：]| by ) ?(.+)")
_VERSION = re.compile(r"(?:v|version ?)\d[\d.]*|\d+\.[\d.]+", re.I)
_VARIANTS = (None, Label.ENVIRONMENT, Label.OTHER)
DIRECTORY = re.compile(
    r"(?:\b(?:directory|catalog(?:ue|o)?|registry|annuaire|directorio)|verzeichnis|katalog|目录)$",
    re.I,
)
_COUNT = re.compile(r" \(\d{1,3}(?: servi\w+| dienste?)?\)$", re.I)
_EDGES = " :：-–—|,([（"
_LONGEST = 200
# "Address" and "Country" are labels, but services are called so too.
SUBJECT_LABELS = frozenset(Label) - {Label.WSDL, Label.ENDPOINT, Label.NAME, Label.SERVICE}


class Source(Enum):
    """Where a title was found."""

    __hash__ = object.__hash__  # Enum's own is written in Python.

    LABEL = auto()  # It is labelled as the name.
    HEADING = auto()
    RECORD = auto()  # It is the first text of a row, an item or a card.
    LINK = auto()
    LINE = auto()  # It stands before the address, or on the line above it.
    FILE = auto()
    CELL = auto()  # It gives a record's environment or version.
    PAGE = auto()


@dataclass(slots=True, eq=False)
class Title:
    text: str
    block: Block  # All that it is the title of.
    source: Source
    href: str | None = None
    holder: Block | None = None  # The field that gives it.

    @property
    def name(self) -> str:
        """The title without a number, a count or a label such as "WSDL" at either end."""
        return self.text if self.source is Source.LABEL else _name_in(self.text)

    @property
    def says_something(self) -> bool:
        """Whether it is more than "WSDL", "here", "Test" or an address."""
        return _says_something(self.text)


@lru_cache(maxsize=1024)
def _name_in(title: str) -> str:
    text = _COUNT.sub("", _ORNAMENT.sub("", title)).strip(_EDGES)
    if (match := _LABELLED.fullmatch(text)) and label_of(match[1]) in (Label.NAME, Label.SERVICE):
        return match[2]
    name = _LEADING_LABEL.sub("", _TRAILING_LABEL.sub("", text))
    return name if name == text else name.removeprefix("The ")


@lru_cache(maxsize=1024)
def _says_something(title: str) -> bool:
    return bool(own_words(title)) and not _SCHEMELESS.fullmatch(title)


def labelled_subject(text: str) -> tuple[Label | None, str]:
    """The parts of a title such as "Category: Finance" or "Services by Acme"."""
    if match := _LABELLED.fullmatch(text):
        label = label_of(match[1])
        if label is Label.SERVICE and " by " in text and own_words(match[2]):
            label = Label.PROVIDER
        if label in HANDED_DOWN:
            return label, match[2]
    return None, text


def line_titles(mention: Mention) -> list[Title]:
    """What an address's own line calls it: a link's text, and the words before that."""
    line, titles = mention.block, []
    if line.kind is not LINE:
        return []
    if qualified := _NAMESPACE.match(mention.text):
        return [Title(mention.text[qualified.end() :][:_LONGEST], line, Source.LABEL)]
    if not mention.is_written and is_phrase(mention.text):
        source = Source.FILE if _FILE.fullmatch(mention.text) else Source.LINK
        titles.append(Title(mention.text, line, source))
    text = line.text[:400]
    before, _, after = text.partition(mention.text) if mention.text else (text, "", "")
    if not before and not any(each.says_something for each in titles):
        before = after.lstrip(_EDGES)  # The address comes first.
    lead, href = _lead(before, line)
    is_parted = lead != before.strip(_EDGES)
    if is_phrase(lead) and (href or length_of(lead) <= (8 if is_parted else 5)):
        titles.append(Title(lead, line, Source.RECORD if href else Source.LINE, href))
    return titles


def block_titles(block: Block, layout: Layout) -> list[Title]:
    """A block's labelled name, and its heading or else the text with which it starts."""
    if block.kind is LINE:
        return []
    titles = [Title(text, block, Source.CELL) for text in _variant_cells(block)]
    if labelled := _labelled_name(block, layout):
        titles.append(labelled)
    if block.text:
        text = without_addresses(block.text).strip(_EDGES)
        source = Source.HEADING if 0 < block.rank <= BOLD else Source.LINE
        if 0 < len(text) <= _LONGEST:
            titles.append(Title(text, block, source, _href(block.links)))
    elif not labelled and block.parent and (first := _first_text(block, layout)):
        titles.append(first)
    return titles


def is_variant(text: str) -> bool:
    """Whether a text tells one of a service's addresses from the next, as "Test" or "v2" does."""
    return bool(_VERSION.fullmatch(text) or environment_in(text))


def _variant_cells(block: Block) -> list[str]:
    cells = block.children[:12] if block.kind is RECORD else []
    texts = (
        line.text
        for cell in cells
        for line in cell.children[:1] or [cell]
        if cell.label in _VARIANTS
    )
    return [text for text in texts if len(text) < 30 and is_variant(text) and not own_words(text)]


def _labelled_name(block: Block, layout: Layout) -> Title | None:
    if block.kind is not RECORD and layout.count(block) > 1:
        parts = [each for each in block.children if each.kind is FIELD]
    else:
        parts = [*block.children, *layout.parts(block)]
    fields = [
        each for each in parts if each.kind is FIELD and each.label in (Label.NAME, Label.SERVICE)
    ]
    # Where both are given, a title is for people and a name is a key.
    fields.sort(key=lambda each: (each.label is not Label.NAME, "title" not in each.text.lower()))
    for each in fields:
        lines = [inner for inner in each.children if inner.kind is LINE or inner.rank]
        is_translated = each.label is Label.NAME and not layout.count(each)
        values = [line.text for line in lines] or (values_of(each) if is_translated else [])
        text = without_addresses(_NAMESPACE.sub("", values[0] if values else "")).strip(_EDGES)
        # A link's words or a count, as under "Service" or "Services".
        is_no_name = text.isdigit() or (layout.count(each) and not own_words(text[:_LONGEST]))
        if 0 < len(text) <= _LONGEST and not _SCHEMELESS.fullmatch(text) and not is_no_name:
            return Title(text, block, Source.LABEL, _href(lines[0].links) if lines else None, each)
    return None


def _first_text(block: Block, layout: Layout) -> Title | None:
    is_record = block.kind is RECORD
    for child in block.children[: 4 if is_record else 1]:
        line = child
        is_cell = child.label is None if child.is_column else child.kind is BOX and is_record
        if is_cell and child.children:
            line = child.children[0]
        if layout.count(line) or line.kind not in (LINE, SECTION) or line.is_code:
            continue
        text = _lead(line.text[:400], line)[0]
        if (
            is_phrase(text)
            and not _SCHEMELESS.fullmatch(text)
            and (own_words(text) or label_of(text) in SUBJECT_LABELS)
        ):
            return Title(text, block, Source.RECORD, _href(line.links))
    return None


def _lead(text: str, line: Block) -> tuple[str, str | None]:
    """The link or other element with which a text starts, or else its words up to a dash."""
    if line.links and line.links[0].text and text.startswith(line.links[0].text):
        return line.links[0].text, _href(line.links[:1])
    if line.lead and text.startswith(line.lead) and text[len(line.lead) :].lstrip()[:1].isupper():
        return line.lead.strip(_EDGES), None
    return _AFTER_NAME.split(text)[0].strip(_EDGES), None


def _href(links: list[Link]) -> str | None:
    return next((link.href for link in links if link.href[0] != "#"), None)
