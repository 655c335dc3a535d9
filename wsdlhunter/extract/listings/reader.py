"""From a page to its listings.

The blocks around an address are read from the inside out. Those up to the one that names the
service are its record. Those further out hand down a provider, a country or a category.
"""

from collections import defaultdict
from typing import Any

from wsdlhunter.extract.html import Element, base_url
from wsdlhunter.extract.listings.addresses import Evidence, Mention, service_key
from wsdlhunter.extract.listings.evidence import service_mentions
from wsdlhunter.extract.listings.html_outline import html_outline
from wsdlhunter.extract.listings.json_outline import json_outline
from wsdlhunter.extract.listings.labels import ADDRESS_LABELS
from wsdlhunter.extract.listings.layout import Layout
from wsdlhunter.extract.listings.naming import Naming
from wsdlhunter.extract.listings.outline import FIELD, LINE, RECORD, Block, take_apart
from wsdlhunter.extract.listings.overview import link_rows, subject_of, title_of, titled_subject
from wsdlhunter.extract.listings.records import ListedService, PageListings, prose_of, read_values
from wsdlhunter.extract.listings.signs import may_list_services
from wsdlhunter.extract.listings.titles import Source, Title
from wsdlhunter.urls import resolve, variant_rank

_MOST_MENTIONS = 6  # Those of one service that are read.
_MANY = 30  # A page that says "wsdl" more often is unlikely to be one service's.


def read_listings(
    url: str, document: Any, *, rows: bool = False, source: str | None = None
) -> PageListings:
    """Read the root of an HTML page, or parsed JSON. With `rows`, also read rows of links.

    `source` is the page's text in lower case. It only saves time.
    """
    has_signs = may_list_services(document, source)
    if not has_signs and not rows:
        return PageListings()
    # A service's own page has no rows, and without rows its long menus need not be read.
    may_be_one = isinstance(document, Element) and (source or "").count("wsdl") <= _MANY
    if rows and has_signs and may_be_one:
        page = _read(url, document, has_signs, rows=False)
        if page.is_service_page:
            return page
    return _read(url, document, has_signs, rows)


def _read(url: str, document: Any, has_signs: bool, rows: bool) -> PageListings:
    if isinstance(document, Element):
        base, title = base_url(document, url), title_of(document, url)
        root = html_outline(document, whole_menus=rows)
    else:
        base, root, title = url, json_outline(document), None
    layout = Layout(root, service_mentions(root, url, base) if has_signs else [])
    is_subject = bool(titled_subject(url, title)[0])
    page = _Services(layout, base, title, is_subject).read()
    page.is_service_page = page.is_service_page and not is_subject
    if not page.is_service_page:
        linked = link_rows(layout, url, base) if rows else {}
        page.rows = list(linked.values())
        subject = subject_of(layout, url, title, linked)
        for service in page.services:
            service.inherit(subject)
        page.provider, page.country = subject.provider, subject.country
        page.category = subject.category
    take_apart(root)
    return page


class _Services:
    def __init__(self, layout: Layout, base: str, title: str | None, is_subject: bool) -> None:
        self.layout, self.base, self.title = layout, base, title
        self.naming = Naming(layout, title, is_subject)
        self._values: dict[tuple[Block, bool], ListedService] = {}
        self._prose: dict[Block, str | None] = {}

    def read(self) -> PageListings:
        by_service: dict[str, list[Mention]] = defaultdict(list)
        for mention in self.layout.mentions:
            by_service[mention.service].append(mention)
        read = [
            self._service(mentions)
            for same_address in by_service.values()
            for mentions in self._by_provider(same_address)
        ]
        page = PageListings([service for service, _ in read], title=self.title)
        if len({name.block if name else n for n, (_, name) in enumerate(read)}) == 1:
            page.is_service_page = self._names_page(read[0][1])
        return page

    def _by_provider(self, mentions: list[Mention]) -> list[list[Mention]]:
        """One address under two providers is two listings."""
        if len(mentions) == 1:
            return [mentions]
        groups: dict[str | None, list[Mention]] = defaultdict(list)
        for mention in mentions:
            providers = (self._values_in(each, False).provider for each in mention.block.lineage())
            provider = next(filter(None, providers), None)
            groups[provider or self.naming.groups(mention, None).provider].append(mention)
        unowned = groups.pop(None, [])
        first, *others = groups.values() or [[]]
        return [first + unowned, *others]

    def _names_page(self, name: Title | None) -> bool:
        """Whether a name is that of the page's subject, and not of the one row on a last page."""
        if name is None or name.source is Source.PAGE or name.text == self.title:
            return True
        holders = [
            each for each in name.block.lineage() if each.kind is RECORD and not each.is_sole
        ]
        return not holders and (name.source is Source.LABEL or not name.href)

    def _service(self, mentions: list[Mention]) -> tuple[ListedService, Title | None]:
        best = min(mentions, key=lambda each: (-each.evidence, variant_rank(each.address)))
        mentions = sorted(mentions, key=lambda each: each.in_prose)[:_MOST_MENTIONS]
        choices = [(*self.naming.name(each, best.address), each) for each in mentions]
        _, name, mention = max(choices, key=lambda choice: choice[0])
        service = ListedService(address=best.address, is_wsdl=best.evidence is Evidence.WSDL)
        if name:
            service.name = name.name or None
            link = resolve(self.base, name.href) if name.href else None
            service.page_url = link if link and service_key(link) != best.service else None
        service.environment = self.naming.environment(mention)
        for each in dict.fromkeys([mention, *mentions]):
            if each is mention or (name and name.block in each.block.lineage()):
                self._fill(service, each, name)
        service.inherit(self.naming.groups(mention, name))
        for other in mentions:
            if service_key(other.address) != best.service:
                service.facts.setdefault("Endpoint", other.address)
        return service, name

    def _fill(self, service: ListedService, mention: Mention, name: Title | None) -> None:
        is_record = name is not None  # Until the walk has passed the block that the name is of.
        is_whole_page = name is not None and name.block is self.layout.root
        holder, prose = name.holder if name else None, None
        is_remark = False  # Text under "Endpoint" is about the address.
        for block in mention.block.lineage():
            is_alone = self.layout.count(block) == 1
            if is_record or is_alone:
                service.complete(self._values_in(block, is_record or not name), holder)
                # The text under the name is best. Without such a heading, the nearest is.
                is_better = is_remark or (is_record and not is_whole_page)
                if (not prose or is_better) and (text := self._prose_in(block, service.name)):
                    prose, is_remark = text, block.label in ADDRESS_LABELS
            else:
                service.inherit(self._values_in(block, False))
            is_record = is_record and name is not None and block is not name.block
        service.description = service.description or prose

    def _values_in(self, block: Block, is_record: bool) -> ListedService:
        """Outside a record, a heading such as "Categories" is over a menu and labels nothing."""
        if (block, is_record) not in self._values:
            parts = self.layout.parts(block)
            if is_record:
                kept = parts + self.layout.nested_fields(block)
            else:
                kept = [each for each in parts if each.kind is FIELD]
            self._values[block, is_record] = read_values(kept)
        return self._values[block, is_record]

    def _prose_in(self, block: Block, name: str | None) -> str | None:
        if block not in self._prose:
            lines = [block] if block.kind is LINE else self.layout.parts(block)
            self._prose[block] = prose_of(lines, name)
        return self._prose[block]
