"""Search services and pages."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, fields, replace
from itertools import islice
from typing import Any, Generic, TypeVar

from sqlalchemy import Connection, func, select

from wsdlhunter.catalog.schema import page, service
from wsdlhunter.catalog.search import by_field, page_ranking, subjects
from wsdlhunter.catalog.search.entries import tidy
from wsdlhunter.catalog.search.postings import common_terms
from wsdlhunter.catalog.search.ranking import POINTS, Matcher
from wsdlhunter.catalog.search.snapshot import Snapshot, current
from wsdlhunter.catalog.search.snippets import Highlighter
from wsdlhunter.catalog.search.subjects import Subject
from wsdlhunter.catalog.statements import batches
from wsdlhunter.text import without_markup
from wsdlhunter.urls import ascii_host

H = TypeVar("H")


@dataclass(frozen=True)
class Filters:
    provider: str | None = None
    host: str | None = None
    country: str | None = None
    tag: str | None = None
    protocol: str | None = None
    stack: str | None = None
    has_wsdl: bool | None = None
    up: bool | None = None  # By our latest endpoint probes. One never probed is neither.
    state: str | None = None  # These three are as in the inventory.
    owner: str | None = None
    environment: str | None = None
    field: str | None = None  # The name of a field that an operation sends or gets.


@dataclass(frozen=True)
class Hit:
    id: int
    name: str
    kind: str
    wsdl_url: str | None
    host: str | None
    provider: str | None
    country: str | None
    stack: str | None
    score: float
    snippet: str
    marks: list[tuple[int, int]]  # The matches, as slices of the snippet.
    name_marks: list[tuple[int, int]]
    copies: int  # Other services that are copies of it; 0 when it is the only one.
    gone: bool


@dataclass(frozen=True)
class PageHit:
    url: str
    title: str
    score: float
    snippet: str
    marks: list[tuple[int, int]]
    title_marks: list[tuple[int, int]]


@dataclass(frozen=True)
class Results(Generic[H]):
    total: int
    hits: list[H]


_UNFILTERED = Filters()
# For a spreadsheet, which has no use for the places of matches.
HIT_COLUMNS = tuple(each.name for each in fields(Hit) if not each.name.endswith("marks"))
PAGE_COLUMNS = tuple(each.name for each in fields(PageHit) if not each.name.endswith("marks"))


def search_services(
    connection: Connection,
    query: str,
    filters: Filters = _UNFILTERED,
    limit: int = 20,
    offset: int = 0,
    copies: bool = False,
) -> Results[Hit]:
    """Best first. An empty query lists all that the filters allow, in the order found."""
    with current(connection) as snapshot:
        matcher = Matcher(connection, snapshot, query)
        ids = matcher.matches() & _allowed(connection, snapshot, filters)
        total = ids.bit_count() if copies else snapshot.count(ids)
        ranked = matcher.scores().ranked(ids)
        if not copies:
            ranked = _without_copies(ranked, snapshot)
        scores = dict(islice(ranked, *_span(limit, offset, total)))
    highlighter, hits = Highlighter(matcher.phrases()), []
    for batch in batches(scores):
        found = subjects.load(connection, batch, subjects.WORDS)
        keys = {subject.row.copy_key for subject in found.values()} - {None}
        sizes = select(service.c.copy_key, func.count()).where(service.c.copy_key.in_(keys))
        groups = dict(connection.execute(sizes.group_by(service.c.copy_key)).all())
        hits += [
            _hit(subject, scores[each], groups.get(subject.row.copy_key, 1) - 1, highlighter)
            for each in batch
            if (subject := found.get(each))
        ]
    if filters.field:
        places = by_field.places(connection, list(scores), filters.field)
        hits = [replace(hit, **places[hit.id]) if hit.id in places else hit for hit in hits]
    return Results(total, hits)


def facets(
    connection: Connection, query: str, filters: Filters = _UNFILTERED, copies: bool = False
) -> dict[str, list[tuple[str, int]]]:
    """For each filter, its commonest values among the hits, counted as `search_services` does.

    The values of `has_wsdl` and `up` are "true" and "false".
    """
    with current(connection) as snapshot:
        matches = Matcher(connection, snapshot, query).matches()
        found = snapshot.facets(matches & _allowed(connection, snapshot, filters), copies)
    return {name: list(values) for name, values in found.items()}


def facet_values(
    connection: Connection, name: str, query: str, filters: Filters, copies: bool
) -> list[tuple[str, int]]:
    """All the values of one filter among the hits, the commonest first."""
    with current(connection) as snapshot:
        ids = Matcher(connection, snapshot, query).matches()
        return list(snapshot.values(name, ids & _allowed(connection, snapshot, filters), copies))


def search_pages(
    connection: Connection, query: str, limit: int = 20, offset: int = 0
) -> Results[PageHit]:
    """Best first. An empty query lists all pages by their authority."""
    parsed = page_ranking.read_query(connection, query)
    ranked = page_ranking.rank(connection, parsed)
    scores = dict(ranked[slice(*_span(limit, offset, len(ranked)))])
    forms = (form for word in parsed.words for form in (word.phrase, *word.divided))
    highlighter, hits = Highlighter(forms), []
    for batch in batches(scores):
        wanted = select(*page.c["id", "url", "title", "text"]).where(page.c.id.in_(batch))
        rows = {row.id: row for row in connection.execute(wanted)}
        for row in filter(None, map(rows.get, batch)):
            title, score = row.title or "", round(scores[row.id], 3)
            # A page's text often starts with its title, which is shown above the snippet.
            snippet = highlighter.snippet([(row.text or "").removeprefix(f"{title} ") or title])
            hits.append(PageHit(row.url, title, score, *snippet, highlighter.marks(title)))
    return Results(len(ranked), hits)


def hit_rows(hits: Iterable[Hit | PageHit]) -> Iterator[list[Any]]:
    """As values for `HIT_COLUMNS` or `PAGE_COLUMNS`."""
    for hit in hits:
        columns = HIT_COLUMNS if isinstance(hit, Hit) else PAGE_COLUMNS
        yield [getattr(hit, name) for name in columns]


def prepare(connection: Connection) -> None:
    """Do now what would slow a server's first searches: each step lets a search in after it."""
    facets(connection, "")
    with current(connection) as snapshot:
        ids = snapshot.everything
    for term in common_terms(connection, ids):
        with current(connection) as snapshot:
            snapshot.postings.keep(connection, term)


def _span(limit: int, offset: int, total: int) -> tuple[int, int]:
    start = min(max(offset, 0), total)
    return start, min(start + max(limit, 0), total)


def _allowed(connection: Connection, snapshot: Snapshot, filters: Filters) -> int:
    ids, values = snapshot.everything, asdict(filters)
    if field := values.pop("field"):
        ids &= snapshot.remember(("field", field), lambda: by_field.holders(connection, field))
    for name, value in values.items():
        if wanted := json.dumps(value) if isinstance(value, bool) else tidy(value or ""):
            ids &= snapshot.having(name, ascii_host(wanted) if name == "host" else wanted)
    return ids


def _without_copies(
    ranked: Iterator[tuple[int, int]], snapshot: Snapshot
) -> Iterator[tuple[int, int]]:
    seen = set()
    for service_id, score in ranked:
        key = snapshot.copy_keys[service_id]
        if key not in seen:
            seen.add(key)
            yield service_id, score


def _hit(subject: Subject, points: int, copies: int, highlighter: Highlighter) -> Hit:
    row = subject.row
    prose, providers = list(map(without_markup, subject.prose())), subject.listed_as("provider")
    topics = ", ".join([*subject.tags(), *subject.listed_as("category")])
    texts = [*prose, ", ".join(each.name for each in subject.operations)]
    # Tags say little by themselves, so the description follows them.
    texts += [" · ".join([topics, *prose[:1]]) if topics else "", ", ".join(subject.field_names())]
    # The name and the address are shown beside the snippet, so it does not repeat them.
    snippet = highlighter.snippet([*texts, *subject.names()[1:], *providers])
    return Hit(
        id=row.id,
        name=row.name,
        kind=row.kind,
        wsdl_url=row.wsdl_url,
        host=row.host,
        provider=next(iter(providers), None),
        country=next(iter(subject.listed_as("country")), None),
        stack=row.stack,
        score=points / POINTS,
        snippet=snippet.text,
        marks=snippet.marks,
        name_marks=highlighter.marks(row.name),
        copies=copies,
        gone=row.gone_at is not None,
    )
