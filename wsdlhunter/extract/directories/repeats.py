"""Spare a directory the pages that only show again what other pages have shown.

Sorted and filtered lists, tags, translations and the tabs of each service can outnumber the
services many times. A link that looks like one of these is put in a family and fetched last.
A family is given up once a few of its pages have had nothing new, and none of them had.
"""

import re
from collections import Counter
from collections.abc import Iterable
from urllib.parse import unquote

from wsdlhunter.scope import scores

# The kinds of family, which start their names.
SORTED = "sorted"  # A list in another order or style.
FILTERED = "filtered"  # One list under the values of one parameter.
TAB = "tab"  # The same link on the pages of many services or providers.
SECTION = "section"  # News, tags and the like.
TRANSLATED = "translated"
TWIN = "twin"  # It has the path and text of an earlier link, but another query.

_SAMPLES = {SORTED: 2, FILTERED: 3, TAB: 5, SECTION: 5, TRANSLATED: 3, TWIN: 3}
_PRESENTS = re.compile(
    r".*(?:sort|order|orden|ordre|ordem).*|tri|dir|direction|view|layout|limit|per_?page|page_?size",
    re.I,
)
_LANGUAGE = re.compile(r"(?:de|en|es|fr|it|ja|ko|nl|pl|pt|ru|zh)(?:[-_][a-z]{2})?", re.I)


class Families:
    """What one process has learnt. Another, or a resumed one, samples each family again."""

    def __init__(self) -> None:
        self._barren: Counter[str] = Counter()
        self._fruitful: set[str] = set()

    def note(self, family: str, is_fruitful: bool) -> None:
        if is_fruitful:
            self._fruitful.add(family)
        else:
            self._barren[family] += 1

    def is_given_up(self, family: str) -> bool:
        return family not in self._fruitful and self._barren[family] >= _SAMPLES[kind_of(family)]

    def is_on_trial(self, family: str) -> bool:
        return family not in self._fruitful and not self.is_given_up(family)


def kind_of(family: str) -> str:
    return family.partition(" ")[0]


def path_of(url: str) -> str:
    return url.partition("?")[0].rstrip("/")


def changed_parameters(url: str, other: str) -> list[str]:
    pairs = (set(filter(None, each.partition("?")[2].split("&"))) for each in (url, other))
    return sorted({pair.partition("=")[0] for pair in set.symmetric_difference(*pairs)})


def variant_family(url: str, source: str) -> str | None:
    """For a link that changes only the query of its page."""
    if path_of(url) != path_of(source):
        return None
    names = changed_parameters(url, source)
    if any(map(_PRESENTS.fullmatch, names)):
        return f"{SORTED} {path_of(url).count('/')}"
    return f"{FILTERED} {path_of(url)} {' '.join(names)}"


def place_families(url: str, home: str) -> Iterable[str]:
    """For a link into a section or a language that the directory's start is not in."""
    folders = path_of(url).split("/")
    for end in range(4, len(folders)):
        section = "/".join(folders[:end])
        if scores.score(unquote(folders[end - 1])) < 0 and not home.startswith(section):
            yield f"{SECTION} {section}/"
            break
    if (language := _language_of(url)) and language != _language_of(home):
        yield f"{TRANSLATED} {language}"


def _language_of(url: str) -> str | None:
    address, _, query = url.partition("?")
    pairs = (pair.partition("=") for pair in query.split("&"))
    values = [value for name, _, value in pairs if name in ("lang", "language", "locale", "hl")]
    return next(filter(_LANGUAGE.fullmatch, address.split("/")[3:4] + values), None)
