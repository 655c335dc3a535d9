"""From a page's outline and its addresses to listings.

The blocks around an address are read from the inside out. Those that hold no other service are
its record, and the titles of those that hold several are categories.
"""

import json
import re
from collections import Counter, defaultdict
from typing import Any
from urllib.parse import unquote

from lxml import etree

from wsdlhunter.extract.html import Element, base_url, text_of
from wsdlhunter.extract.listings.addresses import Evidence, Mention, service_key, service_mentions
from wsdlhunter.extract.listings.html_outline import html_outline
from wsdlhunter.extract.listings.json_outline import json_outline
from wsdlhunter.extract.listings.labels import Label, environment_in, label_of, own_words
from wsdlhunter.extract.listings.outline import Block, Kind
from wsdlhunter.extract.listings.records import (
    ListedService,
    PageListings,
    parts_of,
    prose_of,
    read_values,
)
from wsdlhunter.extract.listings.titles import (
    Source,
    Title,
    block_titles,
    cleaned,
    is_name,
    likeness,
    line_titles,
)
from wsdlhunter.urls import resolve, variant_rank

_SURE_SIGNS = (b"wsdl", b".asmx", b".svc", b".jws", b"net.tcp:", b"net.pipe:", b"jms:")
_WEAK_SIGNS = (b"soap", b"web serv", b"webserv", b"web-serv", b"dienst", b" web", "服务".encode())
_SITE_NAME = re.compile(r" (?:[-–—|·»]|::) ")
_SUBJECT_IN_TITLE = re.compile(r"(.{2,30}?) ?[:：] ?(.+)")
_SUBJECTS = {Label.PROVIDER: "provider", Label.COUNTRY: "country", Label.CATEGORY: "category"}
_WEIGHTS = {
    Source.LABEL: 9.0,
    Source.RECORD: 1.0,
    Source.HEADING: 1.0,
    Source.LINK: 0.9,
    Source.PAGE: 0.8,
    Source.LINE: 0.5,
    Source.FILE: -2.0,
}
_MOST_VARIANTS = 8  # The addresses that one service may have, by environment and version.
_MOST_MENTIONS = 6  # Those of one service that are read.


def read_listings(url: str, document: Any, *, rows: bool = False) -> PageListings:
    """Read the root of an HTML page, or parsed JSON. With `rows`, also read rows of links."""
    if not rows and not _may_list_services(document):
        return PageListings()
    if isinstance(document, Element):
        page = _Page(url, base_url(document, url), html_outline(document), _title_of(document))
    else:
        page = _Page(url, url, json_outline(document), None)
    return page.read(rows)


def _may_list_services(document: Any) -> bool:
    """A quick look at the source, which spares most of a site's pages the outline."""
    if isinstance(document, Element):
        source = etree.tostring(document, encoding="utf-8").lower()
        if any(sign in source for sign in _SURE_SIGNS):
            return True
        text = etree.tostring(document, encoding="utf-8", method="text").lower()
        return b"://" in text and any(sign in text for sign in _WEAK_SIGNS)
    try:
        source = json.dumps(document, ensure_ascii=False).encode(errors="replace").lower()
    except RecursionError:
        return True
    return any(sign in source for sign in _SURE_SIGNS + _WEAK_SIGNS)


def _title_of(root: Element) -> str | None:
    """The main heading, unless that is the site's name; else the first part of the `title`."""
    title = next((text_of(each)[:300] for each in root.iter("title")), "")
    parts = _SITE_NAME.split(title)
    headings = [
        text
        for each, _ in zip(root.iter("h1"), range(5), strict=False)
        if (text := text_of(each)[:300].strip(" #¶"))
    ]
    agreed = next((each for each in headings if title.startswith(each)), None)
    is_sole = len(headings) == 1 and headings[0] not in parts[1:]
    return (
        agreed
        or (headings[0] if is_sole else max(parts[:2], key=len) if len(headings) == 0 else parts[0])
        or None
    )


class _Page:
    def __init__(self, url: str, base: str, root: Block, title: str | None) -> None:
        self.url, self.base, self.root, self.title = url, base, root, title
        self.mentions = service_mentions(root, url, base)
        self.titles: dict[Block, list[Title]] = {}
        self.values: dict[Block, ListedService] = {}
        self.prose: dict[Block, str | None] = {}
        self.services = self._services_by_block()
        if self._join_endpoints():
            self.services = self._services_by_block()
        self.alone = self._shares_alone()

    def read(self, rows: bool) -> PageListings:
        by_service: dict[str, list[Mention]] = defaultdict(list)
        for mention in self.mentions:
            by_service[mention.service].append(mention)
        read = [self._service(mentions) for mentions in by_service.values()]
        page = PageListings([service for service, _ in read], title=self.title)
        names = {title.block if title else None for _, title in read}
        page.is_service_page = len(names) == 1 and all(
            self._is_whole_page(title) if title else len(read) == 1 for _, title in read
        )
        found = self._rows() if rows else {}
        page.rows = list(found.values())
        subject = self._subject({*found, *(name for name in names if name)}, page.is_service_page)
        page.provider, page.country, page.category = (
            subject.provider,
            subject.country,
            subject.category,
        )
        for each in page.services:
            each.inherit(subject)
        return page

    def _services_by_block(self) -> dict[Block, set[str]]:
        """The services within each block that holds any, counted up to a few."""
        services: dict[Block, set[str]] = {}
        for mention in self.mentions:
            for block in mention.block.lineage():
                within = services.setdefault(block, set())
                if mention.service in within or len(within) > _MOST_VARIANTS:
                    break
                within.add(mention.service)
        return services

    def _join_endpoints(self) -> bool:
        """An endpoint beside one WSDL, with no title of its own, is that WSDL's endpoint."""
        wsdls = {each.service for each in self.mentions if each.evidence is Evidence.WSDL}
        joined = {}
        for mention in self.mentions:
            if mention.service in wsdls or not mention.address.startswith("http"):
                continue
            for block in mention.block.lineage():
                if len(within := self.services[block]) > 1:
                    is_labelled = mention.block.parent and mention.block.parent.label
                    if len(within) == 2 and is_labelled and (others := within & wsdls):
                        joined[mention.service] = others.pop()
                    break
                if block.kind is not Kind.LINE and (
                    own_words(block.text[:200]) or environment_in(block.text)
                ):
                    break
        for mention in self.mentions:
            mention.service = joined.get(mention.service, mention.service)
        return bool(joined)

    def _shares_alone(self) -> dict[tuple[Kind, int], float]:
        """For each level of heading, the share of its sections that hold just one service."""
        every = Counter((block.kind, block.rank) for block in self.services)
        alone = Counter((b.kind, b.rank) for b, within in self.services.items() if len(within) == 1)
        return {level: alone[level] / count for level, count in every.items()}

    def _titles_above(self, mention: Mention) -> list[Title]:
        titles = line_titles(mention)
        for block in mention.block.lineage():
            if block not in self.titles:
                self.titles[block] = [
                    Title(each.text, block, Source.PAGE)
                    if each.source is Source.HEADING and each.text == cleaned(self.title or "")
                    else each
                    for each in block_titles(block, self.services)
                ]
            titles += self.titles[block]
        if self.title and all(each.source is not Source.PAGE for each in titles):
            titles.append(Title(cleaned(self.title), self.root, Source.PAGE))
        return titles

    def _service(self, mentions: list[Mention]) -> tuple[ListedService, Title | None]:
        best = min(mentions, key=lambda each: (-each.evidence, variant_rank(each.address)))
        mentions = sorted(mentions, key=lambda each: each.in_prose)[:_MOST_MENTIONS]
        choices = [(*self._name(each, best.address), each) for each in mentions]
        _, name, mention = max(choices, key=lambda choice: choice[0])
        service = ListedService(name and name.text, best.address, best.evidence is Evidence.WSDL)
        if name and name.href and (link := resolve(self.base, name.href)):
            service.page_url = None if service_key(link) == best.service else link
        self._fill(service, mention, name)
        for other in mentions:
            if service_key(other.address) != best.service:
                service.facts.setdefault("Endpoint", other.address)
        return service, name

    def _name(self, mention: Mention, address: str) -> tuple[float, Title | None]:
        """The likeliest name among the titles above a mention, with its score."""
        best: tuple[float, Title | None] = (-9.0, None)
        has_environment = False
        for title in self._titles_above(mention):
            has_environment = has_environment or bool(environment_in(title.text))
            if title.source is not Source.LABEL and not is_name(title.text, address):
                continue
            block, alike = title.block, likeness(title.text, address)
            count = len(self.services[block])
            score = _WEIGHTS[title.source] + 2 * alike - mention.in_prose
            if count == 1:
                is_level = title.source is Source.HEADING
                score += 1 + (self.alone[block.kind, block.rank] if is_level else 1)
                if is_level and len(self.services[self.root]) == 1:
                    score -= 0.5  # The headings of a page about one service are its chapters.
            elif title.source is Source.LABEL:
                if best[1] and best[1].source is not Source.FILE and not has_environment:
                    continue
            elif count <= _MOST_VARIANTS and (
                has_environment or title.source is Source.RECORD or block.kind is Kind.LINE
            ):
                score += 0.5
            elif alike < 0.6 or (best[1] and best[1].source is Source.FILE):
                continue
            else:
                score += 0.2
            if score > best[0]:
                best = (score, title)
            if title.source is Source.LABEL:
                break
        return best

    def _fill(self, service: ListedService, mention: Mention, name: Title | None) -> None:
        """Read the blocks around a mention: all of its record, then what is said of several."""
        named = False  # Whether the walk has passed the name's block.
        prose = None
        for block in mention.block.lineage():
            is_alone = len(self.services[block]) == 1
            is_whole = name is None or self._is_whole_page(name) or name.source is Source.FILE
            if (name and not named) or (is_alone and (is_whole or not block.text)):
                service.complete(self._values(block))
                if not prose or not named:
                    prose = self._prose(block, service.name) or prose
            else:
                service.inherit(self._values(block))
            named = named or (name is not None and block is name.block)
        service.description = service.description or prose
        categories = []
        is_above = name is None
        for title in self._titles_above(mention):
            if (stage := environment_in(title.text)) and len(own_words(title.text)) <= 2:
                is_plain = title != name or not own_words(title.text)
                service.environment = service.environment or (stage if is_plain else None)
            if name and title.block is name.block:
                is_above = True
            elif (
                is_above
                and title.source not in (Source.PAGE, Source.FILE, Source.LINK)
                and is_name(title.text)
                and title.text != service.name
            ):
                categories.append(title.text)
        if categories and not service.category:
            service.category = " / ".join(reversed(dict.fromkeys(categories[:2])))[-200:]

    def _parts(self, block: Block) -> list[Block]:
        holders = {
            title.holder for title in self.titles.get(block, ()) if title.source is Source.LABEL
        }
        return [part for part in parts_of(block, self.services) if part not in holders]

    def _values(self, block: Block) -> ListedService:
        if block not in self.values:
            self.values[block] = read_values(self._parts(block))
        return self.values[block]

    def _prose(self, block: Block, name: str | None) -> str | None:
        if block not in self.prose:
            lines = [block] if block.kind is Kind.LINE else self._parts(block)
            self.prose[block] = prose_of(lines, name)
        return self.prose[block]

    def _is_whole_page(self, name: Title) -> bool:
        """Whether a name is that of the page's subject, and not of the one row on a last page."""
        if name.source is Source.PAGE or name.text == self.title:
            return True
        is_row = name.block.kind is Kind.RECORD and name.block.parent is not self.root
        return len(self.services[self.root]) == 1 and not is_row and not name.href

    def _rows(self) -> dict[Block, ListedService]:
        """The records that give no address, but whose name is a link."""
        rows: dict[Block, ListedService] = {}
        stack = [self.root]
        while stack:
            block = stack.pop()
            is_free = block not in self.services and block.kind not in (Kind.LINE, Kind.FIELD)
            titles = block_titles(block, self.services) if is_free else []
            if (row := titles and self._row(block, titles[0])) and not _holds_rows(block):
                rows[block] = row
            else:
                stack.extend(reversed(block.children))
        return rows

    def _row(self, block: Block, title: Title) -> ListedService | None:
        links = (
            link.href
            for part in block.children
            if part.kind is Kind.LINE or (part.is_column and part.label in (None, Label.LINK))
            for line in part.children[:1] or [part]
            for link in line.links
        )
        href = title.href or (next(links, None) if block.kind is Kind.RECORD else None)
        if not href or not (link := resolve(self.base, href)) or link == self.url:
            return None
        self.titles[block] = [title]
        row = ListedService(title.text, page_url=link)
        row.complete(self._values(block))
        row.description = row.description or self._prose(block, title.text)
        return row

    def _subject(self, records: set[Block], is_service_page: bool) -> ListedService:
        """The provider, country and category that the page as a whole is about."""
        skipped = set() if is_service_page else records
        subject = read_values([part for part in parts_of(self.root, skipped) if part.text])
        subject.environment = None
        if not self.title or is_service_page:
            return subject
        if (match := _SUBJECT_IN_TITLE.fullmatch(self.title)) and label_of(match[1]) in _SUBJECTS:
            label, value = label_of(match[1]), match[2]
        else:
            # As in /vendors/acme and ?category=7.
            steps = re.split(r"[/?&=]+", unquote(self.url[:500]).strip("/"))[2:]
            labels = [label_of(step.partition(".")[0]) for step in steps]
            at = max((n for n, each in enumerate(labels[:-1]) if each in _SUBJECTS), default=None)
            is_list = (
                at is None
                or not own_words(self.title)
                or label_of(self.title.split()[0]) is labels[at]
            )
            label, value = None if at is None or is_list else labels[at], self.title
        if label in _SUBJECTS and not getattr(subject, _SUBJECTS[label]):
            setattr(subject, _SUBJECTS[label], value)
        return subject


def _holds_rows(block: Block) -> bool:
    return any(
        each.kind is Kind.BOX and any(inner.kind is Kind.RECORD for inner in each.children)
        for each in block.children
    ) and not any(each.kind is Kind.LINE and not each.links for each in block.children)
