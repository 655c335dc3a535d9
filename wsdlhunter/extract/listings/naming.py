"""Which of the titles over an address is its name, which its category, which its environment."""

import math
import re
from collections import Counter, defaultdict
from urllib.parse import unquote

from wsdlhunter.extract.listings.addresses import Mention
from wsdlhunter.extract.listings.labels import (
    Label,
    environment_in,
    label_of,
    spaced,
    words_of,
)
from wsdlhunter.extract.listings.layout import MOST_VARIANTS, Layout
from wsdlhunter.extract.listings.outline import BOX, FIELD, LINE, PLAIN, Block
from wsdlhunter.extract.listings.records import HANDED_DOWN, ListedService
from wsdlhunter.extract.listings.titles import (
    DIRECTORY,
    SUBJECT_LABELS,
    Source,
    Title,
    block_titles,
    is_variant,
    labelled_subject,
    line_titles,
)
from wsdlhunter.extract.values import CATEGORY_SEPARATOR

_WEIGHTS = {
    Source.LABEL: 9.0,
    Source.RECORD: 1.0,
    Source.HEADING: 1.0,
    Source.LINK: 0.9,
    Source.PAGE: 0.8,
    Source.LINE: 0.4,
    Source.FILE: -3.0,
}
_SEVERAL = re.compile(
    rf"\b(?:(?:web)?services|wsdls|endpoints|apis|servi[cç]i?os|dienste)\b|{DIRECTORY.pattern}",
    re.I,
)
_PATH_WORDS = frozenset({"service", "webservice", "ws", "api", "soap", "web", "wsdl", "the", "svc"})
_ENDING = re.compile(r"\.\w{2,4}$")
_LONGEST_CATEGORY = 200


class Naming:
    def __init__(self, layout: Layout, page_title: str | None, is_subject: bool) -> None:
        """`is_subject` tells that the page's title is a provider's, a category's or a country's."""
        self.layout, self.page_title, self._is_subject = layout, page_title, is_subject
        self._of_block: dict[Block, list[Title]] = {}
        self.above = {mention: self._titles_above(mention) for mention in layout.mentions}
        owners: dict[str, set[str]] = defaultdict(set)
        rows: dict[tuple[object, str], set[str]] = defaultdict(set)
        for mention, titles in self.above.items():
            for title in titles:
                if layout.count(title.block) == 1:
                    owners[title.text].add(mention.service)
                    if title.source is Source.RECORD:
                        rows[_table_of(title.block), mention.service].add(title.text)
        # A text that many services have to themselves, as "Basic" or "v2", names none of them.
        self._repeated = {text for text, services in owners.items() if len(services) > 2}
        # Where rows with different titles give one address, the rows are about operations.
        self._operations = {table for (table, _), texts in rows.items() if len(texts) > 1}
        self._main_headings = sum(each.rank == 1 and bool(each.text) for each in self._of_block)
        self._siblings = Counter(
            (block.parent, title.source, title.says_something)
            for block, titles in self._of_block.items()
            for title in titles
        )

    def _titles_above(self, mention: Mention) -> list[Title]:
        """From the inside out, as far as the page's own title."""
        titles = line_titles(mention)
        for block in mention.block.lineage():
            if block not in self._of_block:
                self._of_block[block] = block_titles(block, self.layout)
            for title in self._of_block[block]:
                titles.append(title)
                if title.source is not Source.LABEL and title.text == self.page_title:
                    title.source = Source.PAGE
                    return titles
        if self.page_title:
            titles.append(Title(self.page_title, self.layout.root, Source.PAGE))
        return titles

    def name(self, mention: Mention, address: str) -> tuple[float, Title | None]:
        """The likeliest name among the titles above a mention, with its score."""
        best: Title | None = None
        top, varies = -math.inf, False
        for title in self.above[mention]:
            count = self.layout.count(title.block)
            if title.source is Source.LABEL:
                if count == 1 or varies or not best or best.source is Source.FILE:
                    return _WEIGHTS[Source.LABEL], title
            elif count > 1 and best and best.source is Source.FILE and not varies:
                break
            elif (score := self._score(title, address, varies)) is not None and score > top:
                best, top = title, score
            varies = varies or is_variant(title.text) or self._is_operation(title)
        return top - mention.in_prose, best

    def _is_operation(self, title: Title) -> bool:
        return title.source is Source.RECORD and _table_of(title.block) in self._operations

    def _score(self, title: Title, address: str, varies: bool) -> float | None:
        """`varies` if an environment, a version or an operation tells its neighbours apart."""
        layout, block, alike = self.layout, title.block, likeness(title.name, address)
        if not self._may_name(title, alike):
            return None
        score, count = _WEIGHTS[title.source] + 3 * alike, layout.count(block)
        if alike < 0.9:
            is_plural = bool(_SEVERAL.search(title.text))
            if is_plural and (count > 1 or title.source is Source.LINE):
                return None
            score -= is_plural + 3 * (title.text in self._repeated or self._is_operation(title))
        if count == 1:
            if title.source is not Source.HEADING:
                return score + 2
            if layout.count(layout.root) > 1:
                return score + 2 * layout.share_alone(block)
            # On a page with one service a heading is a chapter's, unless it is over a record.
            fields = (each for each in layout.parts(block) if each.kind is FIELD)
            is_record = block.rank > 2 and any(each.label in HANDED_DOWN for each in fields)
            return score + (2 if is_record or title.href else 1.5)
        is_row = title.source is Source.RECORD and block.kind is not BOX
        if count <= MOST_VARIANTS and (varies or is_row or block.kind is LINE):
            return score + 0.5
        return score if alike >= 0.6 else None

    def _may_name(self, title: Title, alike: float) -> bool:
        if labelled_subject(title.text)[0] or (title.source is Source.PAGE and self._is_subject):
            return False
        if title.says_something:
            # A column's heading names no one service, but the key of a JSON object may.
            return not (title.block.is_column and title.block.label and title.source is Source.LINE)
        if label_of(title.text) not in SUBJECT_LABELS or environment_in(title.text):
            return False
        if title.source is Source.PAGE:
            return label_of(title.text) is not Label.DESCRIPTION and " " not in title.text
        return alike >= 0.9 or (title.source is not Source.LINE and self._is_among_names(title))

    def _is_among_names(self, title: Title) -> bool:
        names, labels = (self._siblings[title.block.parent, title.source, x] for x in (True, False))
        return names >= labels

    def environment(self, mention: Mention) -> str | None:
        return next(filter(None, (environment_in(each.text) for each in self.above[mention])), None)

    def groups(self, mention: Mention, name: Title | None) -> ListedService:
        """What the titles above the name say. The two nearest with no label are the category."""
        titles = self.above[mention]
        above = titles[titles.index(name) + 1 :] if name else titles
        found = ListedService()
        texts: list[str] = []
        for title in above:
            label, value = labelled_subject(title.text)
            if (parent := title.block.parent) and parent.is_column:
                label = label or parent.label  # As in {"providers": [{"name": "Acme", ...
            if label in HANDED_DOWN:
                setattr(found, HANDED_DOWN[label], getattr(found, HANDED_DOWN[label]) or value)
            elif texts and (title.block.rank == PLAIN or title.text in texts):
                continue
            elif self._is_category(title, name):
                texts.append(title.text)
        if texts and not found.category:
            path = CATEGORY_SEPARATOR.join(reversed(texts[:2]))
            found.category = path if len(path) <= _LONGEST_CATEGORY else texts[0]
        return found

    def _is_category(self, title: Title, name: Title | None) -> bool:
        layout, block = self.layout, title.block
        if title.source in (Source.PAGE, Source.FILE, Source.LINK) or block.kind is LINE:
            return False
        if block.rank == 1 and self._main_headings == 1:
            return False
        if name and (block is name.block or title.name == name.name):
            return False
        if title.source is Source.LINE and block.is_column and block.label:
            return False
        # A plain line is a heading only where others like it are too.
        if block.rank == PLAIN and self._siblings[block.parent, title.source, True] < 2:
            return False
        is_heading = title.source is Source.HEADING
        if layout.count(block) == 1 and not _SEVERAL.search(title.text):
            is_chapter = not name or name.block.kind in (LINE, FIELD)
            if not is_heading or layout.count(layout.root) == 1:
                return False
            if is_chapter and layout.share_alone(block) > 0.5:
                return False
        if title.says_something:
            return True
        return is_heading and not environment_in(title.text) and self._is_among_names(title)


def _table_of(row: Block) -> object:
    """Tables that start with the same heading count as one."""
    return row.children[0].text if row.children and row.children[0].is_column else row.parent


def likeness(name: str, address: str) -> float:
    """How far a name and an address say the same, from 0 to 1."""
    steps = unquote(address).partition("?")[0].rstrip("/").split("/")[3:] or [""]
    path, last = "".join(words_of(" ".join(steps))), _telling_words(_ENDING.sub("", steps[-1]))
    words = _telling_words(name)
    found = sum(len(word) for word in words if word.removesuffix("s") in path)
    if not found:
        return 0
    covered = min(1, found / max(1, sum(map(len, last))))
    return math.sqrt(found / sum(map(len, words)) * covered)


def _telling_words(text: str) -> list[str]:
    return [word for word in words_of(spaced(text)) if word not in _PATH_WORDS and len(word) > 1]
