"""Find the services that a query matches, and score them. It is the same on both databases."""

import math
from collections.abc import Sequence
from functools import reduce
from operator import or_

from sqlalchemy import Connection

from wsdlhunter.catalog.search import bitsets
from wsdlhunter.catalog.search.bitsets import Scores
from wsdlhunter.catalog.search.entries import length_of
from wsdlhunter.catalog.search.fulltext import SERVICES, SLOTS
from wsdlhunter.catalog.search.snapshot import Snapshot
from wsdlhunter.catalog.search.subjects import Fields
from wsdlhunter.catalog.search.syntax import Phrase, Query

POINTS = 1000  # Scores are added up as whole numbers.
WEIGHTS = (1.0, 1.0, 0.7, 0.5, 0.7, 0.15, 0.7)


def rarity(matches: int, total: int) -> float:
    """BM25's inverse document frequency."""
    return math.log(1 + (max(total - matches, 0) + 0.5) / (matches + 0.5))


class Matcher:
    def __init__(self, connection: Connection, snapshot: Snapshot, query: Query) -> None:
        self._connection, self._snapshot, self._query = connection, snapshot, query

    def phrases(self) -> list[Phrase]:
        return [word.phrase for word in self._query.words]

    def matches(self) -> int:
        query, found = self._query, self._snapshot.everything
        if not query.lists_all:
            found &= reduce(or_, (self._anywhere([each]) for each in self.phrases()), 0)
        for phrase in query.required:
            found &= self._anywhere([phrase])
        return found & ~self._anywhere(query.excluded) if query.excluded else found

    def scores(self) -> Scores:
        scores = Scores()
        for phrase in self.phrases():
            idf = rarity(
                self._anywhere([phrase]).bit_count(), self._snapshot.everything.bit_count()
            )
            for slot, ids in enumerate(self._by_field([phrase])):
                for size, sized in self._snapshot.by_size(slot).items():
                    scores.add(
                        ids & sized, round(POINTS * idf * WEIGHTS[slot] / length_of(size) ** 0.2)
                    )
        return scores

    def _anywhere(self, phrases: Sequence[Phrase]) -> int:
        return reduce(or_, self._by_field(phrases))

    def _by_field(self, phrases: Sequence[Phrase]) -> list[int]:
        def work() -> list[int]:
            flags = bitsets.flags_at(SERVICES.rows(self._connection, phrases))
            return [bitsets.from_flags(flags[slot::SLOTS]) for slot in range(len(Fields._fields))]

        return self._snapshot.remember(tuple(phrases), work)
