"""One page of a directory: what it claims, what it hands down, and how soon its links are due."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from wsdlhunter.extract.directories import repeats
from wsdlhunter.extract.directories.claims import (
    ListingKeeper,
    add_addresses,
    document_of,
    service_claims,
    values_of,
)
from wsdlhunter.extract.directories.json_links import json_anchors
from wsdlhunter.extract.directories.repeats import Families, kind_of, path_of
from wsdlhunter.extract.discovery import kinds
from wsdlhunter.extract.discovery.leads import Leads, turn
from wsdlhunter.extract.discovery.page import Page, label_of
from wsdlhunter.extract.html import Element
from wsdlhunter.extract.listings import PageListings, labels, read_listings
from wsdlhunter.items import LAST_PRIORITY, PAGE, SUBJECTS, Claim, Link, Output, Task
from wsdlhunter.scope import scores
from wsdlhunter.scope.traps import family_of
from wsdlhunter.urls import canonical

# Keys of a context.
_FAMILIES = "families"
_TWIN = "twin"  # The earlier link that this one may repeat.
_TITLE = "title"  # Of the page that this one is a variant of.
_FIRST_PAGE = "first_page"  # Of the list that this page continues.

_SUBJECT_LABELS = {labels.Label[name.upper()]: name for name in SUBJECTS}
_COUNT = re.compile(r"\s*[(\[（]\s*\d[\d,.]*[^()\[\]（）]{0,20}[)\]）]$")
_WORD = re.compile(r"[^\W\d_]{2,}")
_MOST_LISTS = 20  # A row that is on more pages than this is in a sidebar.
_FEW_WORDS = 8


class _Listed:
    """A page as the general reader sees it, with its links by where they lead."""

    def __init__(self, page: Page, leads: Leads) -> None:
        self.url, self.task, document = page.url, leads.task, document_of(page)
        self.found = PageListings()
        if document is not None:
            self.found = read_listings(page.url, document, rows=True, source=page.lower)
        if isinstance(document, dict | list):
            page.anchors = json_anchors(page.url, document)
            leads.add_anchors(page.anchors)
        targets = leads.state.targets
        find = targets.finder(page.base)
        self.anchors: dict[str, list[Element]] = defaultdict(list)
        for href, element in page.anchors:
            target = find(href)
            if target and element is not None and targets.is_on_site(target, self.task):
                self.anchors[target.url].append(element)
        self.rows = {}
        for row in () if self.found.is_service_page else (*self.found.services, *self.found.rows):
            target = find(row.page_url) if row.page_url else None
            if target and not target.is_service and targets.is_on_site(target, self.task):
                self.rows[target.url] = row
                leads.add(target)
        self.subject = {name: value for name in SUBJECTS if (value := getattr(self.found, name))}
        if self.found.title == self.task.context.get(
            _TITLE
        ):  # So it is the list's, not a filter's.
            self.subject = {k: v for k, v in self.subject.items() if v != self.found.title}
        self.first_page: str = self.task.context.get(_FIRST_PAGE, self.url)
        self.turns = {url for url in self.anchors if self._continues(url)}

    def text(self, url: str) -> str:
        return next(filter(None, map(label_of, self.anchors.get(url, ()))), "")

    def _continues(self, url: str) -> bool:
        if self.found.is_service_page or url in (self.url, self.first_page):
            return False
        stem = path_of(self.first_page).removesuffix(".html")
        if not (url.startswith(stem) or family_of(url) == family_of(self.url)):
            return False
        return any(
            "next" in f"{each.get('rel')} {each.get('class')}".lower()
            or scores.turns_page(label_of(each))
            for each in self.anchors[url]
        )


class DirectoryReader(ListingKeeper):
    """Also follows rows to their pages. What it remembers only saves requests."""

    def __init__(self, home: str) -> None:
        self._home = home
        self._families = Families()
        self._known: set[int] = set()  # Hashes of addresses, rows, subjects and words.
        self._lists: dict[int, int] = defaultdict(int)  # How many pages have had each row.
        self._first_links: dict[int, str] = {}
        self._has_services = False

    def read(self, page: Page, leads: Leads) -> Iterator[Output]:
        listed = _Listed(page, leads)
        add_addresses(listed.found, leads)
        is_fruitful = self._judge(listed, page)
        for claim in self._claims(listed):
            claim.depth = leads.task.depth
            yield claim
        for output in leads.finish(page):
            if isinstance(output, Link) and output.kind == PAGE:
                self._steer(output, listed, is_fruitful)
            yield output

    def is_repeat(self, task: Task) -> bool:
        families = task.context.get(_FAMILIES, ())
        if hash(canonical(task.url)) in self._lists:  # Some list has named it since.
            families = [each for each in families if kind_of(each) != repeats.TAB]
        return self._has_services and any(map(self._families.is_given_up, families))

    def original_of(self, task: Task) -> str | None:
        """The page that a repeat is known to stand for."""
        twins = (each for each in task.context.get(_FAMILIES, ()) if kind_of(each) == repeats.TWIN)
        return task.context[_TWIN] if any(map(self._families.is_given_up, twins)) else None

    def on_trial(self, task: Task) -> set[str]:
        return set(filter(self._families.is_on_trial, task.context.get(_FAMILIES, ())))

    def _claims(self, listed: _Listed) -> Iterator[Claim]:
        found, url = listed.found, listed.url
        for claim in service_claims(url, found):
            if not found.is_service_page:  # The pages above may know the page's subject better.
                claim.values = _without_subject(claim.values, found)
            yield claim
        if found.is_service_page:
            return
        yield Claim("subject", url, url, listed.subject)
        yield from (Claim("same", listed.first_page, each) for each in listed.turns)
        for link, row in listed.rows.items():
            key, count = hash(canonical(link)), len(listed.anchors.get(link, ()))
            self._lists[key] += 1
            if not (row.address or link in listed.turns) and (
                self._lists[key] <= _MOST_LISTS or count > 1 or link.startswith(path_of(url) + "/")
            ):
                yield Claim("row", url, link, _without_subject(values_of(row), found), links=count)
        for link in listed.anchors.keys() - listed.turns - {url}:
            if (name := _subject_of(link, url)) and labels.own_words(text := listed.text(link)):
                key = hash((link, name))
                self._lists[key] += 1
                if self._lists[key] <= _MOST_LISTS:
                    yield Claim("label", url, link, {name: _COUNT.sub("", text)})

    def _learn(self, *things: object) -> int:
        """How many of them are new."""
        before = len(self._known)
        self._known.update(map(hash, things))
        return len(self._known) - before

    def _judge(self, listed: _Listed, page: Page) -> bool:
        """Note for the page's families whether it had anything new, and tell whether it had."""
        found, task = listed.found, listed.task
        self._has_services |= bool(found.services)
        addresses = self._learn(*((s.address, found.is_service_page) for s in found.services))
        rows = [url for url, row in listed.rows.items() if self._learn((path_of(url), row.name))]
        rows += [
            url
            for url in listed.rows
            if "?" in url and self._learn(url) and not self._twin_of(url, listed.text(url))
        ]
        # A filter by category is worth reading where nothing else gives the category.
        filters = {*listed.subject, _subject_of(listed.url, task.via or "")} - {None}
        details = 0
        for each in (*found.services, *listed.rows.values()):
            said = {name for name in SUBJECTS if getattr(each, name)}
            details += bool(
                self._learn(*((each.name, name) for name in said | filters)) and filters
            )
        words = self._learn(*set(_WORD.findall(" ".join(page.root.itertext())[:20_000])))
        for family in task.context.get(_FAMILIES, ()):
            kind, place = family.split(" ", 1)
            is_new = bool(addresses or rows or (details and not found.is_service_page))
            shows_nothing = not (found.services or listed.rows)
            if kind == repeats.SECTION and not filters:
                is_new = bool(addresses) or not all(url.startswith(place) for url in rows)
                is_new |= bool(rows) and scores.score(found.title or "") > 0  # As in /register/.
            elif kind == repeats.TRANSLATED:
                is_new, shows_nothing = bool(addresses), not found.services
            elif kind != repeats.TAB:  # A whole site can be one path, with `?id=` or `?view=`.
                is_new |= words > _FEW_WORDS
            if is_new or not shows_nothing or kind in (repeats.TAB, repeats.SECTION):
                self._families.note(family, is_new)
        return bool(addresses or rows or details)

    def _twin_of(self, url: str, text: str) -> str | None:
        first = self._first_links.setdefault(hash((path_of(url), text)), url)
        return first if text and first != url else None

    def _steer(self, link: Link, listed: _Listed, is_fruitful: bool) -> None:
        task, url, context = listed.task, link.url, dict(link.context or {})
        variant = repeats.variant_family(url, listed.url)
        families = list(repeats.place_families(url, self._home))
        if variant:
            context[_TITLE] = listed.found.title
        if url in listed.turns:
            context[_FIRST_PAGE] = listed.first_page
        # However its pager is worded, a list that keeps giving must not run out of depth.
        goes_on = url in listed.turns or family_of(url) == family_of(listed.url)
        is_filter = bool(_subject_of(url, listed.url))
        if goes_on and is_fruitful and link.hops and not (is_filter or url in listed.rows):
            link.hops, more = turn(task)
            context |= more
        if (variant or url in listed.turns) and not is_fruitful and _FAMILIES in task.context:
            families += task.context[_FAMILIES]
        elif url not in listed.turns and link.priority < kinds.INDEX_PRIORITY:
            text, found = listed.text(url), listed.found
            if twin := None if variant else self._twin_of(url, text):
                context[_TWIN] = twin
                families.append(
                    " ".join((repeats.TWIN, *repeats.changed_parameters(url, twin), ""))
                )
            if url not in listed.rows or (variant and is_filter):
                families += [variant] if variant else []
                if text and (found.services or listed.subject):
                    # A full first page may have more behind the link that a short one has not.
                    size = 0 if found.is_service_page else len(listed.rows) + len(found.services)
                    families.append(f"{repeats.TAB} {size} {text}")
        elif listed.text(url) == "1":
            families.append(f"{repeats.SORTED} first")
        if families:
            context[_FAMILIES] = sorted(set(families))
            link.priority = LAST_PRIORITY + min(task.depth, 50)  # Depth first, for early verdicts.
        link.context = context or None


def _without_subject(values: dict[str, Any], page: PageListings) -> dict[str, Any]:
    return {k: v for k, v in values.items() if k not in SUBJECTS or getattr(page, k) != v}


def _subject_of(url: str, source: str) -> str | None:
    """What the text of a link such as /vendors/acme or ?category=7 is the name of."""
    if path_of(url) != path_of(source):
        # The same page in another language, or in print, is named for that.
        return (
            None
            if url.rstrip("/").endswith("/" + source.rstrip("/").rpartition("/")[2])
            else _subject_at(url)
        )
    names = repeats.changed_parameters(url, source)
    subjects = (
        _subject_in(name) for name in names if re.search(rf"[?&]{re.escape(name)}=[^&]", url)
    )
    return next(filter(None, subjects), None)


@lru_cache(maxsize=4096)
def _subject_at(url: str) -> str | None:
    address, _, query = url.partition("?")
    steps = address.rstrip("/").split("/")[3:]
    if not query:
        return _subject_in(steps[-2]) if len(steps) > 1 else None
    names = [pair.partition("=")[0] for pair in query.split("&")]
    if len(names) > 1:
        return None  # Such as ?vendor=7&service=2.
    return _subject_in(names[0]) or (_subject_in(steps[-1]) if steps and names == ["id"] else None)


def _subject_in(step: str) -> str | None:
    words = labels.spaced(unquote(step).partition(".")[0]).lower().replace("_", " ")
    label = labels.label_of(words.removesuffix("id").strip())
    return _SUBJECT_LABELS.get(label) if label else None


def lists_services(page: Page) -> bool:
    """Does it give a service's address, or have rows that lead to pages below its own?"""
    if (document := document_of(page)) is None:
        return False
    found, below = read_listings(page.url, document, rows=True), path_of(page.url) + "/"
    return bool(found.services) or any((row.page_url or "").startswith(below) for row in found.rows)
