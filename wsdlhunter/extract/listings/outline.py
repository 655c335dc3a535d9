"""A page as nested blocks with titles, which is all that the reader needs of HTML or JSON."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import NamedTuple

from wsdlhunter.extract.listings.labels import Label, label_of

# Ranks 1 to 6 are HTML's headings. Lines that act as headings rank below them.
BOLD, COLON, PLAIN = 7, 8, 9
DEEPEST = 48  # Blocks nest no deeper, so that a walk to the root takes constant time.
PERMALINK = " #¶§🔗"

_SENTENCE = re.compile(r"[.!?。！？]$|[a-z]{2}[.!?] [A-Z]|[。；]")
_SERVICE = re.compile(r"wsdl|\.(?:asmx|svc|jws)\b", re.I)
_HAN = re.compile("[\u3400-\u9fff]")


class Kind(Enum):
    LINE = auto()
    GAP = auto()  # An empty line or a rule.
    SECTION = auto()  # A heading, with what follows it.
    FIELD = auto()  # A label, with its value.
    BOX = auto()  # A list, a card, or any other element that keeps its content together.
    RECORD = auto()  # A table's row, a list's item or a JSON object.


# Looking a member up on its class is slow in Python 3.11, and the reader does little else.
LINE, GAP, SECTION, FIELD, BOX, RECORD = Kind


class Link(NamedTuple):
    href: str
    text: str


@dataclass(slots=True, eq=False)
class Block:
    kind: Kind
    text: str = ""  # A line's words, or the title of any other block.
    children: list["Block"] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    lead: str = ""  # The text of the element with which a line starts.
    pieces: list[str] = field(default_factory=list)  # The texts of its links and `span`s.
    rank: int = 0
    is_bold: bool = False
    is_code: bool = False
    is_column: bool = False  # A field whose label is a column's heading or a JSON key.
    is_sole: bool = False  # A JSON object that is in no list.
    parent: "Block | None" = None

    @property
    def label(self) -> Label | None:
        if self.kind is FIELD:
            is_key = bool(self.children) and self.children[0].kind is RECORD
            return label_of(self.text, loosely=self.is_column and not is_key)
        return label_of(self.text) if self.kind is SECTION and self.rank > 1 else None

    @property
    def has_address(self) -> bool:
        """Whether this line may give a service's address. `addresses` decides if it does."""
        if "://" in self.text:
            return True
        return bool(self.links) and any(_SERVICE.search(link.href) for link in self.links)

    def copy_of_line(self, text: str, links: list[Link]) -> "Block":
        """A line may later become a heading, so two lines must never share their children."""
        return replace(self, text=text, links=links, children=[])

    def walk(self) -> Iterator["Block"]:
        """This block and all within it, in the page's order."""
        stack = [self]
        while stack:
            yield (block := stack.pop())
            stack += block.children[::-1]

    def lineage(self) -> Iterator["Block"]:
        """This block and those around it, from the inside out."""
        block: Block | None = self
        while block:
            yield block
            block = block.parent


def length_of(text: str) -> int:
    """A text's length in words, of which Chinese has one for every two characters."""
    return text.count(" ") + 1 + (0 if text.isascii() else len(_HAN.findall(text)) // 2)


def is_phrase(text: str) -> bool:
    """Whether a text could be a title, which a sentence or an address could not."""
    if not 0 < len(text) <= 120 or "://" in text:
        return False
    length = length_of(text)
    return length <= 12 and not (length > 3 and _SENTENCE.search(text))


def nested(blocks: list[Block]) -> list[Block]:
    """Put what follows each heading inside it, up to the next heading that ranks as high."""
    if len(blocks) == 1 and blocks[0].kind is not GAP:
        return blocks[:]
    top: list[Block] = []
    sections: list[Block] = []
    for block in _with_headings(blocks):
        if block.kind is GAP:
            while sections and sections[-1].rank > BOLD and sections[-1].children:
                sections.pop()
            continue
        while block.rank and sections and sections[-1].rank >= block.rank:
            sections.pop()
        (sections[-1].children if sections else top).append(block)
        if block.kind is SECTION and not block.children:
            sections.append(block)
    return top


def _with_headings(blocks: list[Block]) -> Iterator[Block]:
    """Turn the lines that announce what follows into labels and headings."""
    at = 0
    while at < len(blocks):
        block, at = blocks[at], at + 1
        has_gap = at < len(blocks) and blocks[at].kind is GAP
        at += has_gap
        rank = _rank_as_heading(block, blocks[at]) if at < len(blocks) else 0
        if rank and not (has_gap and rank == PLAIN):
            block.text = block.text.rstrip(":： ")
            if label_of(block.text) not in (None, Label.SERVICE):
                end = at + 1
                while end < len(blocks) and _is_bare_address(blocks[end]):
                    end += 1
                block.kind, block.children, at = FIELD, blocks[at:end], end
            else:
                block.kind, block.rank = SECTION, rank
        yield block
        if has_gap and block.kind is not SECTION:
            yield Block(GAP)


def _rank_as_heading(block: Block, following: Block) -> int:
    if block.kind is not LINE or block.is_code or block.has_address:
        return 0
    if not is_phrase(block.text) or 0 < following.rank < BOLD:
        return 0
    is_label = label_of(block.text) not in (None, Label.SERVICE)
    if is_label and following.kind is FIELD:
        return 0  # Its value is missing.
    if is_label and block.links:
        return 0  # A menu's entry.
    if block.is_bold:
        return BOLD
    if block.text.endswith((":", "：")):
        return COLON
    if block.links and following.links and not following.has_address:
        return 0
    is_content = following.kind is not LINE or not is_phrase(following.text)
    return PLAIN if is_label or is_content or following.has_address else 0


def _is_bare_address(block: Block) -> bool:
    return block.kind is LINE and block.has_address and " " not in block.text


def boxed(blocks: list[Block]) -> Block:
    """A box ends the sections that its first heading, or the page's main one, would end."""
    ranks = [each.rank for each in blocks if 0 < each.rank < BOLD] or [blocks[0].rank]
    return Block(BOX, rank=1 if 1 in ranks else ranks[0], children=nested(blocks))


def finished(root: Block) -> Block:
    for block in root.walk():
        if len(block.children) > 3:
            block.children = _in_records(block.children)
        for child in block.children:
            child.parent = block
    return root


def take_apart(root: Block) -> None:
    """Parents and children hold each other, and would stay until Python looks for cycles."""
    for block in root.walk():
        block.parent = None


def _in_records(blocks: list[Block]) -> list[Block]:
    """Where a run of labels starts again with its first, a new record starts."""
    labels = [each.text for each in blocks if each.kind is FIELD and not each.is_column]
    if len(labels) - len(set(labels)) < 2:
        return blocks
    counts = Counter(labels)
    repeated = [label for label in labels if counts[label] > 1]
    if len(set(repeated)) < 2:
        return blocks
    result: list[Block] = []
    record = None
    for block in blocks:
        if block.kind is FIELD and block.text == repeated[0]:
            result.append(record := Block(RECORD))
        elif block.rank:
            record = None
        (record.children if record else result).append(block)
    return result
