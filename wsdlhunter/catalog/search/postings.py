"""Remember which services hold the phrases of recent queries. Common words are slow to look up."""

from dataclasses import dataclass, field

from sqlalchemy import Connection

from wsdlhunter.catalog.search import bitsets
from wsdlhunter.catalog.search.fulltext import SERVICES, SLOTS
from wsdlhunter.catalog.search.subjects import Fields
from wsdlhunter.catalog.search.syntax import Phrase

_REMEMBERED = 256


@dataclass
class _Posting:
    fields: list[int] = field(default_factory=lambda: [0] * len(Fields._fields))
    stale_from: int | None = 0  # A crawl adds high ids, so what is known of lower ones holds.


class Postings:
    def __init__(self) -> None:
        self._known: dict[tuple[Phrase, ...], _Posting] = {}

    def get(self, connection: Connection, phrases: tuple[Phrase, ...]) -> list[int]:
        """For each field, the services that have any of the phrases in it."""
        posting = self._known.pop(phrases) if phrases in self._known else _Posting()
        self._known[phrases] = posting
        if len(self._known) > _REMEMBERED:
            del self._known[next(iter(self._known))]
        if phrases and (first := posting.stale_from) is not None:
            flags = bitsets.flags_at(SERVICES.rows(connection, phrases, first))
            posting.fields = [
                (old & ((1 << first) - 1))
                | (bitsets.from_flags(flags[first * SLOTS + slot :: SLOTS]) << first)
                for slot, old in enumerate(posting.fields)
            ]
            posting.stale_from = None
        return posting.fields

    def outdate(self, first: int) -> None:
        """Services from this id on may have changed."""
        for posting in self._known.values():
            if posting.stale_from is None or first < posting.stale_from:
                posting.stale_from = first
