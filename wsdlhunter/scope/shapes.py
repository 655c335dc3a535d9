"""The shape of a URL: the parts that many URLs of its host share, with marks for the rest.

`/apps/billing/v2?tab=spec&id=7` may become `/apps/*/v#?id=#?tab=spec`. No rule can tell a
section's name from an item's, so a part is kept once it has come up often.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from cachetools import LRUCache

_STEPS = re.compile(r"[/?][^/?]*")
_DIGITS = re.compile(r"\d+")
_TOKEN = re.compile(r"[0-9a-f-]{8,}|[a-z]*\d+[a-z]+\d\w*", re.I)
_EXTENSION = re.compile(r"\.[a-z]{2,5}$", re.I)
_GENERAL = re.compile(r"(?:/|\?[^=]*=)[*#%](?:\.\w+)?")
_PAGER = re.compile(r"\?(?:p|pg|page|start|offset)=", re.I)
_WORD_BREAK = re.compile(r"[-_]")

_OFTEN = 4
_OF_THE_PAGE = 0.25  # The links of an item's page repeat its name, which is no section's for that.
# The more forms of a step are kept, the more it takes: or each item with many pages gets a shape.
_MANY_FORMS = 24
_MOST_STEPS = 8
_LONGEST_STEP = 40

_Forms = tuple[str, ...]


class Shapes:
    """What one process has seen of all hosts. It forgets the rarest parts first."""

    def __init__(self) -> None:
        self._counts: LRUCache[int, float] = LRUCache(20_000)
        self._kept: LRUCache[tuple[str, str, int], set[str]] = LRUCache(5_000)

    def adopt(self, host: str, shape: str) -> None:
        """Use a shape that another worker or an earlier run has found."""
        steps, above = steps_of(shape), ""
        for step in steps:
            if not _GENERAL.fullmatch(step):
                self._kept.setdefault((host, above, len(steps)), set()).add(step)
            above += step

    def learn(self, host: str, page: str, urls: Iterable[str]) -> list[str]:
        """Count the new links of one page, and give their shapes."""
        forms = [[_forms(*step) for step in _split(url)] for url in urls]
        own = {lead + value for lead, value in _split(page)}
        shapes = [""] * len(forms)
        for n in range(max(map(len, forms), default=0)):
            steps = [(i, (host, shapes[i], len(f)), f[n]) for i, f in enumerate(forms) if f[n:]]
            for _, where, choices in steps:
                self._count(where, choices, _OF_THE_PAGE if choices[0] in own else 1)
            for i, where, choices in steps:
                shapes[i] += self._choose(where, choices)
        return shapes

    def of(self, host: str, url: str) -> str:
        steps, shape = _split(url), ""
        for step in steps:
            shape += self._choose((host, shape, len(steps)), _forms(*step))
        return shape

    def _count(self, where: tuple[str, str, int], choices: _Forms, weight: float) -> None:
        kept = self._kept.get(where, ())
        for form in choices[:-1]:
            if form in kept:
                return
            key = hash((where, form))
            count = self._counts[key] = self._counts.get(key, 0) + weight
            if count >= _OFTEN * (1 + (len(kept) / _MANY_FORMS) ** 2):
                self._kept.setdefault(where, set()).add(form)
                return

    def _choose(self, where: tuple[str, str, int], choices: _Forms) -> str:
        kept = self._kept.get(where, ())
        return next((form for form in choices if form in kept), choices[-1])


def steps_of(shape: str) -> list[str]:
    return _STEPS.findall(shape)


def _split(url: str) -> list[tuple[str, str]]:
    """The folders and the parameters, each as what introduces it and its value."""
    address, _, query = url.partition("?")
    steps = [("/", part) for part in address.split("/")[3:]]
    for pair in sorted(query.replace("/", "|").replace("?", "|").split("&")) if query else ():
        name, equals, value = pair.partition("=")
        steps.append((f"?{name[:_LONGEST_STEP]}=", value) if equals else ("?=", name))
    return steps[:_MOST_STEPS]


@lru_cache(maxsize=1024)
def _forms(lead: str, value: str) -> _Forms:
    return tuple(_generalise(lead, value))


def _generalise(lead: str, value: str) -> Iterator[str]:
    """From the step itself to its most general form."""
    if not value:  # A folder's own address.
        yield lead
        return
    if len(value) <= _LONGEST_STEP and not (_PAGER.fullmatch(lead) and value.isdecimal()):
        yield lead + value
    extension = found[0] if (found := _EXTENSION.search(value)) else ""
    stem = value.removesuffix(extension)
    if stem.isdecimal():
        yield f"{lead}#{extension}"
        return
    if _TOKEN.fullmatch(stem):
        yield f"{lead}%{extension}"
        return
    if (masked := _DIGITS.sub("#", stem)) != stem and len(masked) <= _LONGEST_STEP:
        yield lead + masked + extension
    if len(words := _WORD_BREAK.split(masked)) > 1:
        yield f"{lead}{words[0][:_LONGEST_STEP]}-*{extension}"
        yield f"{lead}*-{words[-1][:_LONGEST_STEP]}{extension}"
    yield f"{lead}*{extension}"
