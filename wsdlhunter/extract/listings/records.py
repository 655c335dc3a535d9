"""What the reader gives back, and how a block's labelled values fill it."""

import datetime
import re
from contextlib import suppress
from dataclasses import dataclass, field

from wsdlhunter.extract.listings.addresses import without_addresses
from wsdlhunter.extract.listings.labels import Label, label_of, own_words, words_of
from wsdlhunter.extract.listings.outline import (
    FIELD,
    LINE,
    RECORD,
    Block,
    is_phrase,
    length_of,
)
from wsdlhunter.extract.values import TAG_SEPARATOR, is_blank, parse_date, parse_percent

# What a heading, a page or an outer record may say of every service within it.
HANDED_DOWN = {
    Label.PROVIDER: "provider",
    Label.COUNTRY: "country",
    Label.CATEGORY: "category",
    Label.ENVIRONMENT: "environment",
}
_PERCENTAGE = re.compile(r"[\d.,]+ ?%")
_DATE = re.compile(r"\d{4}[-年]\d\d?[-月]\d\S*|(?:\d\d?[./ ]+\w+|\w+ \d\d?)[./, ]+\d{4}")
_PUNCTUATION = " -–—:：|()[],"
_LONGEST_VALUE = 1000
_LONGEST_FIELD = 200
_MOST_VALUES = 4  # More countries or categories than this are a menu.
_MOST_FACTS = 40


@dataclass(slots=True)
class ListedService:
    """A service as one page tells of it."""

    name: str | None = None
    address: str | None = None  # None for a row that only links to a page.
    is_wsdl: bool = False  # Otherwise the address is an endpoint.
    page_url: str | None = None  # Where the name links to.
    description: str | None = None
    category: str | None = None
    provider: str | None = None
    environment: str | None = None
    country: str | None = None
    tags: list[str] = field(default_factory=list)
    availability: float | None = None
    date: datetime.date | None = None
    facts: dict[str, str] = field(default_factory=dict)

    def inherit(self, other: "ListedService") -> None:
        """Take what a heading or a page says of every service under it."""
        for name in HANDED_DOWN.values():
            setattr(self, name, getattr(self, name) or getattr(other, name))

    def complete(self, other: "ListedService", name_field: Block | None) -> None:
        """Take what else is said of the same service. The field with its name is no fact."""
        self.inherit(other)
        self.description = self.description or other.description
        self.tags = self.tags or list(other.tags)
        self.date = self.date or other.date
        self.availability = other.availability if self.availability is None else self.availability
        self.facts = other.facts | self.facts
        self.facts.pop(name_field.text if name_field else "", None)


@dataclass(slots=True)
class PageListings:
    """The services on a page, and what the page says of itself."""

    services: list[ListedService] = field(default_factory=list)
    rows: list[ListedService] = field(default_factory=list)
    title: str | None = None
    is_service_page: bool = False
    provider: str | None = None
    country: str | None = None
    category: str | None = None


def values_of(block: Block) -> list[str]:
    """The lines of a field. An object stands for its name, or for its text in one language."""
    values: list[str] = []
    for child in block.children:
        if child.kind is RECORD and child.children and child.children[0].is_column:
            named = (
                each for each in child.children if each.label is Label.NAME or each.text == "en"
            )
            values += values_of(next(named, child.children[0]))[:1]
        elif child.kind is LINE:
            values += [] if child.is_code else [child.text]
        else:
            title = [f"{child.text}:" if child.kind is FIELD else child.text]
            values += title + values_of(child)
    return [value for value in values if not is_blank(value)]


def read_values(parts: list[Block]) -> ListedService:
    """What some fields and lines say of a service, apart from its name and address."""
    found = ListedService()
    for part in parts:
        if part.kind is LINE:
            _read_by_form(found, part.text)
        elif (values := values_of(part)) and not _read_by_label(found, part, values):
            if part.kind is FIELD and part.text and len(found.facts) < _MOST_FACTS:
                found.facts.setdefault(part.text, "; ".join(values)[:_LONGEST_VALUE])
            if part.label is None:
                _read_by_form(found, values[0])
    return found


def _read_by_label(found: ListedService, part: Block, values: list[str]) -> bool:
    label, text = part.label, " ".join(values).strip(" |·•;,")
    if part.kind is FIELD and label is None:
        label = label_of(part.text, loosely=True)
    if words_of(part.text) == ("location",):
        label = Label.COUNTRY
    if label in HANDED_DOWN and not getattr(found, HANDED_DOWN[label]):
        if len(text) > _LONGEST_FIELD or len(values) > _MOST_VALUES or "://" in text:
            return False
        setattr(found, HANDED_DOWN[label], ", ".join(values).strip(" |·•;,"))
        for inner in part.children[:1]:  # A provider's own record may give its country.
            found.country = found.country or read_values(inner.children).country
    elif label is Label.DESCRIPTION and not _is_only_link(part):
        if len(text) <= len(found.description or ""):
            return False  # Of "Purpose" and "Notes", the longer describes the service.
        found.description = shortened(text)
    elif label is Label.TAGS and not found.tags:
        found.tags = _tags(part, values)
    elif label is Label.AVAILABILITY and found.availability is None:
        with suppress(ValueError):
            found.availability = parse_percent(text)
        return found.availability is not None
    elif label is Label.DATE or (label is Label.UPDATED and not found.date):
        with suppress(ValueError):
            found.date = parse_date(text)
            return label is Label.DATE
        return False
    else:
        return False
    return True


def _read_by_form(found: ListedService, text: str) -> None:
    with suppress(ValueError):
        if found.availability is None and _PERCENTAGE.fullmatch(text):
            found.availability = parse_percent(text)
        elif not found.date and _DATE.fullmatch(text):
            found.date = parse_date(text)


def _is_only_link(part: Block) -> bool:
    return all(is_link_line(each) for each in part.children)


def is_link_line(line: Block) -> bool:
    """Whether a line has next to nothing but links and addresses."""
    if line.kind is not LINE:
        return False
    linked = sum(len(link.text) for link in line.links if is_phrase(link.text))
    return len(without_addresses(line.text)) - linked < 2 + 3 * len(line.links)


def _tags(part: Block, values: list[str]) -> list[str]:
    pieces = [
        each for line in part.children for each in line.pieces if each.strip(":：") != part.text
    ]
    # Markup tells where a tag ends only if every word is inside it.
    is_marked = len(pieces) > 1 and _letters("".join(pieces)) == _letters("".join(values))
    texts = pieces if is_marked else values
    tags = (tag.strip() for text in texts for tag in TAG_SEPARATOR.split(text))
    return list(dict.fromkeys(filter(None, tags)))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def prose_of(parts: list[Block], name: str | None) -> str | None:
    """The first sentences among a record's loose lines, for a service with no labelled text."""
    sentences: list[str] = []
    for part in parts:
        is_cell = part.is_column and part.label is None and len(part.children) == 1
        line = part.children[0] if is_cell else part
        if line.kind is not LINE or line.is_code or is_link_line(line):
            continue
        text = _without_name(line, name)
        if length_of(text) >= (5 if is_cell else 3) and len(own_words(text[:200])) > 1:
            sentences.append(text)
        if sum(map(len, sentences)) > _LONGEST_VALUE // 2:
            break
    if not all(map(is_phrase, sentences)):
        while is_phrase(sentences[0]) and length_of(sentences[0]) < 5:
            del sentences[0]
    return shortened(" ".join(sentences)) or None


def _without_name(line: Block, name: str | None) -> str:
    """A line without the name at its start, and without links such as "(WSDL)" at either end."""
    text = without_addresses(line.text[: 2 * _LONGEST_VALUE]).strip(_PUNCTUATION)
    labels = [link.text for link in line.links[:8] if not own_words(link.text[:80])]
    for start in (*labels, name or "", *labels):
        rest = text.removeprefix(start)
        if start in labels or not rest.lstrip()[:1].islower():
            text = rest.lstrip(_PUNCTUATION)
    for end in reversed(labels):
        text = text.removesuffix(end).rstrip(_PUNCTUATION)
    return text + ")" * (text.count("(") > text.count(")"))


def shortened(text: str) -> str:
    if len(text) <= _LONGEST_VALUE:
        return text
    return text[: _LONGEST_VALUE - 1].rsplit(" ", 1)[0] + "…"
