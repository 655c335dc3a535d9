"""Which blocks of a page hold which services, and what else those blocks say."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from wsdlhunter.extract.listings.addresses import Evidence, Mention
from wsdlhunter.extract.listings.labels import Label, environment_in, own_words
from wsdlhunter.extract.listings.outline import BOLD, FIELD, LINE, RECORD, SECTION, Block

MOST_VARIANTS = 8  # The addresses that one service may have, by environment and version.
_OF_THE_WHOLE = frozenset(
    {Label.PROVIDER, Label.COUNTRY, Label.CATEGORY, Label.TAGS, Label.AVAILABILITY, Label.DATE}
)


class Layout:
    def __init__(self, root: Block, mentions: list[Mention]) -> None:
        self.root, self.mentions = root, mentions
        self._services = self._services_by_block()
        if self._join_endpoints():
            self._services = self._services_by_block()
        self._sections = Counter(block.rank for block in self._services)
        self._alone = Counter(block.rank for block in self._services if self.count(block) == 1)
        self._parts: dict[Block, list[Block]] = {}

    def count(self, block: Block) -> int:
        """The services within a block, counted up to a few more than one service has variants."""
        return len(self._services.get(block, ()))

    def share_alone(self, block: Block) -> float:
        """The share of the sections of this rank that hold just one service, as names do."""
        return self._alone[block.rank] / self._sections[block.rank]

    def parts(self, block: Block) -> list[Block]:
        """The fields and loose lines of a block, apart from those that give an address."""
        if block not in self._parts:
            self._parts[block] = list(self._own_parts(block))
        return self._parts[block]

    def nested_fields(self, block: Block) -> list[Block]:
        """Fields in a record's chapters or inner objects, unless their label recurs there."""
        chapters = (
            each
            for each in block.children
            if each.text and not each.label and not self.count(each) and each.rank <= BOLD
        )
        inner = (part for each in chapters for part in self.parts(each) if part.kind is FIELD)
        fields = [each for each in inner if each.label in _OF_THE_WHOLE]
        if not fields:
            return []
        counts = Counter(each.label for each in fields)
        return [each for each in fields if counts[each.label] == 1]

    def _own_parts(self, block: Block) -> Iterator[Block]:
        # What looks like the services' own records is a record too, of a service with no address.
        is_list = self.count(block) > 1
        peers = {_shape(each) for each in block.children if is_list and self.count(each)}
        for child in block.children:
            if self.count(child):
                if child.label is Label.DESCRIPTION:
                    yield from self._own_parts(child)
            elif child.kind is SECTION and child.label and _has_fields(child):
                yield from self._own_parts(child)
            elif child.kind in (LINE, FIELD) or child.label not in (None, Label.SERVICE):
                yield child
            elif _shape(child) not in peers and not _is_about_another(child):
                if child.rank > BOLD and child.text:
                    yield Block(LINE, child.text, links=child.links)
                yield from self._own_parts(child)

    def _services_by_block(self) -> dict[Block, set[str]]:
        services: dict[Block, set[str]] = {}
        for mention in self.mentions:
            for block in mention.block.lineage():
                within = services.setdefault(block, set())
                if mention.service in within or len(within) > MOST_VARIANTS:
                    break
                within.add(mention.service)
        return services

    def _join_endpoints(self) -> bool:
        """An endpoint beside one WSDL, under a mere label, is that WSDL's endpoint."""
        wsdls = {each.service for each in self.mentions if each.evidence is Evidence.WSDL}
        joined = {}
        for mention in self.mentions:
            if mention.service in wsdls or not mention.address.startswith("http"):
                continue
            is_labelled = False
            for block in mention.block.lineage():
                if len(within := self._services[block]) > 1:
                    if len(within) == 2 and is_labelled and (others := within & wsdls):
                        joined[mention.service] = others.pop()
                    break
                if block.kind is not LINE and block.text:
                    is_labelled = bool(block.label) or not own_words(block.text[:200])
                    if not is_labelled or environment_in(block.text):
                        break
                elif block.kind is RECORD and len(block.children) > 1:
                    break
        for mention in self.mentions:
            mention.service = joined.get(mention.service, mention.service)
        return bool(joined)


def _shape(block: Block) -> tuple[object, ...]:
    first = block.children[0] if block.children else block
    return block.kind, block.rank, first.kind, first.text if first.kind is FIELD else ""


def _has_fields(section: Block) -> bool:
    """Whether a heading such as "Overview" is over labelled values, and so is no label itself."""
    return any(each.kind is FIELD and each.label for each in islice(section.walk(), 1, 4))


def _is_about_another(block: Block) -> bool:
    """A chapter on an operation, a table of parameters, a menu, or a list of related services."""
    if block.kind is SECTION:
        return block.rank <= BOLD and bool(own_words(block.text[:200]))
    records = [each for each in block.children if each.kind is RECORD]
    if len(records) > 2 and all(each.children and each.children[0].links for each in records):
        return True
    if any(len(each.children) > 1 and each.children[0].is_column for each in records):
        return len(records) > 1 or not block.parent or block.parent.rank > 1
    return sum(len(each.children) > 1 for each in records) > 1
