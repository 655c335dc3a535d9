"""Remember which services hold the phrases of recent queries. Common words are slow to look up."""

from collections import Counter

from sqlalchemy import Connection

from wsdlhunter.catalog.search import bitsets, subjects
from wsdlhunter.catalog.search.fulltext import SERVICES, SLOTS
from wsdlhunter.catalog.search.memory import Memory
from wsdlhunter.catalog.search.subjects import Fields
from wsdlhunter.catalog.search.syntax import Phrase
from wsdlhunter.catalog.search.tokens import GAP

_KEPT = 48  # The commonest terms, which are never forgotten.
_SAMPLE = 200  # Services that tell which those are.


class Postings:
    def __init__(self) -> None:
        self._memory = Memory()
        self.outdate = self._memory.outdate

    def get(self, connection: Connection, phrases: tuple[Phrase, ...]) -> list[int]:
        """For each field, the services that have any of the phrases in it."""

        def read(first: int) -> list[int]:
            rows = SERVICES.rows(connection, phrases, first) if phrases else []
            return bitsets.dealt(rows, SLOTS)[: len(Fields._fields)]

        return self._memory.get(phrases, read)

    def keep(self, connection: Connection, term: str) -> None:
        if len(self._memory.kept) < _KEPT:
            self._memory.keep(phrases := (Phrase((term,)),))
            self.get(connection, phrases)


def common_terms(connection: Connection, ids: int) -> list[str]:
    """The terms that most of these services have, judged by an even sample."""
    everyone = list(bitsets.members(ids))
    chosen = everyone[:: len(everyone) // _SAMPLE + 1]
    sample = subjects.load(connection, chosen, subjects.WORDS).values()
    counts = Counter(term for each in sample for term in set(" ".join(each.fields()).split()))
    del counts[GAP]
    return [term for term, _ in counts.most_common(_KEPT)]
