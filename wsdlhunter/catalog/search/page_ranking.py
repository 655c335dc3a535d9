"""Rank kept pages by their words and by the links that lead to them."""

from collections import defaultdict
from functools import partial

from sqlalchemy import Connection, func, select

from wsdlhunter.catalog.schema import page
from wsdlhunter.catalog.search import divisions
from wsdlhunter.catalog.search.fulltext import PAGES, SLOTS
from wsdlhunter.catalog.search.ranking import rarity
from wsdlhunter.catalog.search.syntax import Phrase, Query, parse
from wsdlhunter.catalog.statements import batches

_WEIGHTS = (0.8, 1.0)  # Title and text. A word of the title is nearly always in the text too.
_AUTHORITY = 0.3  # What the best-linked page of a site gains, as a share of its score.


def read_query(connection: Connection, text: str) -> Query:
    divide = partial(divisions.divide, connection)
    return parse(text, divide, lambda phrase: bool(_holding(connection, [phrase])))


def rank(connection: Connection, query: Query) -> list[tuple[int, float]]:
    """The ids and scores of all pages that match, best first."""
    if query.lists_all:
        scores = dict.fromkeys(connection.scalars(select(page.c.id)), 1.0)
    else:
        scores = _by_words(connection, query)
    wanted = set(scores)
    for forms in query.required:
        wanted &= _holding(connection, forms)
    if query.excluded:
        wanted -= _holding(connection, query.excluded)
    ranked = [
        (row.id, scores[row.id] * (1 + _AUTHORITY * (row.authority or 0)))
        for ids in batches(wanted)
        for row in connection.execute(select(page.c.id, page.c.authority).where(page.c.id.in_(ids)))
    ]
    return sorted(ranked, key=lambda each: (-each[1], each[0]))


def _by_words(connection: Connection, query: Query) -> dict[int, float]:
    scores: dict[int, float] = defaultdict(float)
    total = connection.execute(select(func.count()).select_from(page)).scalar_one()
    for word in query.words:
        strengths: dict[int, float] = {}
        for form in (*word.divided, word.phrase):
            strengths |= PAGES.strengths(connection, form)
        # The two databases' scales differ, and PostgreSQL's knows nothing of rarity.
        strongest = max(strengths.values(), default=0) or 1
        weight = rarity(len({row // SLOTS for row in strengths}), total)
        for row, strength in strengths.items():
            scores[row // SLOTS] += weight * _WEIGHTS[row % SLOTS] * (1 + strength / strongest) / 2
    return scores


def _holding(connection: Connection, phrases: list[Phrase]) -> set[int]:
    return {row // SLOTS for row in PAGES.rows(connection, phrases)}
