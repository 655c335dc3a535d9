"""Find the services that a query matches, and score them. It is the same on both databases."""

import math
from collections.abc import Iterator, Sequence
from functools import partial, reduce
from itertools import pairwise
from operator import or_
from typing import NamedTuple

from sqlalchemy import Connection

from wsdlhunter.catalog.search import divisions
from wsdlhunter.catalog.search.bitsets import Scores
from wsdlhunter.catalog.search.compounds import Vocabulary
from wsdlhunter.catalog.search.entries import length_of
from wsdlhunter.catalog.search.snapshot import Snapshot
from wsdlhunter.catalog.search.syntax import MAX_TERMS, Phrase, Word, parse

POINTS = 1000  # Scores are added up as whole numbers.

# In the order of `Fields`. They are close together, so that matching one more word counts for
# more than where a word matched.
WEIGHTS = (1.0, 0.85, 0.85, 0.7, 0.85, 0.35, 0.8)
_LENGTH = 0.1  # A field's weight is divided by its length to this power.
_OTHER_FIELDS = 0.03  # What a word is still worth in each field after its best.
_IN_COMPOUND = 0.5  # `weather` found in `globalweather`.
_WHOLE, _PART = 0.7, 0.5  # `zipcode` in a query: as a whole, and `zip` and `code` each.
_ADJACENT = 0.1  # Two words found together, as they were typed.


class _Clue(NamedTuple):
    """One reason to rank a service higher."""

    weight: float
    forms: tuple[Phrase, ...]
    weak_forms: tuple[Phrase, ...] = ()
    finds: bool = True  # Otherwise it only ranks what other clues have found.


def rarity(matches: int, total: int) -> float:
    """BM25's inverse document frequency."""
    return math.log(1 + (max(total - matches, 0) + 0.5) / (matches + 0.5))


class Matcher:
    def __init__(self, connection: Connection, snapshot: Snapshot, text: str) -> None:
        self._connection, self._snapshot = connection, snapshot
        divide = partial(divisions.divide, connection)
        self._query = query = snapshot.remember(
            ("query", text), lambda: parse(text, divide, lambda each: bool(self._anywhere([each])))
        )
        self._clues = snapshot.remember(
            ("clues", *query.words), lambda: list(_clues(query.words, snapshot.vocabulary))
        )

    def phrases(self) -> list[Phrase]:
        """All that may have matched, for highlighting."""
        finding = (clue for clue in self._clues if clue.finds)
        return [form for clue in finding for form in clue.forms + clue.weak_forms]

    def matches(self) -> int:
        query, found = self._query, self._snapshot.everything
        if not query.lists_all:
            found &= reduce(or_, (self._holders(clue) for clue in self._clues if clue.finds), 0)
        for forms in query.required:
            found &= self._anywhere(forms)
        return found & ~self._anywhere(query.excluded)

    def scores(self) -> Scores:
        """A clue counts in full once, in its best field. So more words beat one word often."""
        scores, total = Scores(), self._snapshot.everything.bit_count()
        for clue in self._clues:
            worth = POINTS * clue.weight * rarity(self._holders(clue).bit_count(), total)
            strong, weak = self._by_field(clue.forms), self._by_field(clue.weak_forms)
            places = [(WEIGHTS[slot], slot, ids) for slot, ids in enumerate(strong)]
            places += [
                (WEIGHTS[slot] * _IN_COMPOUND, slot, ids & ~strong[slot])
                for slot, ids in enumerate(weak)
            ]
            counted = 0
            for weight, slot, ids in sorted(places, reverse=True):
                if first := ids & ~counted:
                    for size, sized in self._snapshot.by_size(slot).items():
                        points = worth * weight / length_of(size) ** _LENGTH
                        scores.add(first & sized, round(points))
                scores.add(ids & counted, round(worth * weight * _OTHER_FIELDS))
                counted |= ids
        # Only breaks ties, so that a service that has moved is shown at its new address.
        scores.add(self._snapshot.live, 1)
        return scores

    def _holders(self, clue: _Clue) -> int:
        return self._anywhere(clue.forms) | self._anywhere(clue.weak_forms)

    def _anywhere(self, phrases: Sequence[Phrase]) -> int:
        return reduce(or_, self._by_field(phrases))

    def _by_field(self, phrases: Sequence[Phrase]) -> list[int]:
        return self._snapshot.postings.get(self._connection, tuple(phrases))


def _clues(words: list[Word], vocabulary: Vocabulary) -> Iterator[_Clue]:
    parts: list[str] = []
    for word in words:
        forms = [word.phrase, *word.divided]
        if split := vocabulary.parts(word):
            forms.append(Phrase(tuple(split)))
            parts += split
        compounds = tuple(Phrase((each,)) for each in vocabulary.compounds(word))
        yield _Clue(_WHOLE if split else 1, tuple(dict.fromkeys(forms)), compounds)
    typed = {word.phrase for word in words}
    for part in list(dict.fromkeys(parts))[:MAX_TERMS]:
        if Phrase((part,)) not in typed:
            yield _Clue(_PART, (Phrase((part,)),), finds=False)
    for first, second in pairwise(words):
        pair = Phrase(first.phrase.terms + second.phrase.terms, second.phrase.prefix)
        yield _Clue(_ADJACENT, (pair,), finds=False)
