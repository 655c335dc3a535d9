"""Get all of a truncated list that cannot be paged, by asking for longer and longer prefixes.

The list is read from both ends. What is still unseen lies between the two, which tells the
characters that can come next, whatever the script. A prefix is only made longer if some name has
been seen to start with it, so the search ends even where a registry ignores what it is asked.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from wsdlhunter.extract.uddi.calls import WILDCARD, Call
from wsdlhunter.extract.uddi.replies import ListedEntity
from wsdlhunter.urls import text_key

_NAMES_A_CALL = 5  # The most that v2 allows.
_LONGEST_NAME = 255
_ASCII = frozenset(map(chr, range(0x20, 0x7F)))
# Collations disagree on where these belong, so they are tried even if they seem out of range.
_PUNCTUATION = frozenset(each for each in _ASCII if not (each.isalnum() or WILDCARD.match(each)))
_ACCENTED = frozenset(filter(str.isalpha, map(chr, range(0xC0, 0x100))))
_PERCENTAGE = re.compile(r"\d ?%")
_EUROPE = (0xA1, 0x52F)
# Alphabets, Vietnamese, kana, hanzi, hangul and full-width forms.
_SCRIPTS = (
    *(_EUROPE, (0x530, 0x10FF), (0x1E00, 0x1FFF), (0x3001, 0x30FF)),
    *((0x4E00, 0x9FFF), (0xAC00, 0xD7A3), (0xFF01, 0xFF9F)),
)
_ORDERS: dict[str, Callable[[str], str]] = {
    "binary": str,
    "lower": lambda text: "".join(each.lower()[0] for each in text),
    "upper": lambda text: "".join(each.upper()[0] for each in text),
}


@dataclass(frozen=True, slots=True)
class Doubt:
    """Names that start with this may have been missed."""

    prefix: str


def narrow(call: Call, entries: list[ListedEntity]) -> Iterator[Call | Doubt]:
    """What to ask after a truncated reply."""
    prefix = call.prefixes[0]
    if len(call.prefixes) > 1:
        yield from one_by_one(call)
    elif call.exact or len(prefix) >= _LONGEST_NAME - 1:
        yield Doubt(prefix)
    elif call.descending:
        if not _was_whole(call, entries):
            yield from _between(call, entries)
    elif (spelling := _spelling(prefix, entries)) is not None:
        yield replace(_ask(call, spelling), descending=True, notes=_low_end(spelling, entries))
    elif WILDCARD.search(prefix) and not call.escaped:
        # The registry read a wildcard there. It may know the escape, as v3 and SQL do.
        yield replace(_ask(call, prefix), escaped=True)
        # Most ranges hold the percent sign, but names have one only after a number.
        if _PERCENTAGE.search(prefix):
            yield Doubt(prefix)
    else:
        yield Doubt(prefix)


def from_other_end(call: Call, entries: list[ListedEntity]) -> Call:
    """Check a list that does not say that it is truncated: a registry's own cap may be silent.

    If it was cut, its length is the cap. So later calls ask for that many, and a full reply counts
    as truncated.
    """
    notes = _low_end("", entries) | {"unflagged": _digest(entries)}
    return replace(_ask(call, ""), rows=len(entries), descending=True, notes=notes)


def _was_whole(call: Call, entries: list[ListedEntity]) -> bool:
    if "unflagged" not in call.notes or (entries and _digest(entries) != call.notes["unflagged"]):
        return False
    is_turned = bool(entries) and entries[0].name != call.notes["first"]
    # Where the registry cannot sort backwards, only a round length hints at a cap.
    return is_turned or bool(call.rows % 10 and call.rows % 25 and call.rows % 16)


def _digest(entries: list[ListedEntity]) -> int:
    return text_key(" ".join(sorted(entry.key for entry in entries)))


def one_by_one(call: Call) -> Iterator[Call]:
    return (_ask(call, prefix) for prefix in call.prefixes)


def rest_of_sweep(call: Call) -> Iterator[Call]:
    """A script has thousands of characters. Each call asks for a few and hands on the others."""
    if "sweep" in call.notes:
        stem, first, last = call.notes["sweep"]
        middle = (first + last) // 2
        yield from _sweep(call, stem, first, middle)
        yield from _sweep(call, stem, middle + 1, last)


def _ask(call: Call, *prefixes: str) -> Call:
    return replace(call, prefixes=list(prefixes), head=None, descending=False, notes={})


def _plain(text: str) -> str:
    """As a registry that ignores case and accents sees it."""
    return "".join(unicodedata.normalize("NFD", each.lower())[0] for each in text)


def _starts(prefix: str, entries: Iterable[ListedEntity]) -> Iterator[list[str]]:
    """For each entry that fits, those of its names that do."""
    plain = _plain(prefix)
    for entry in entries:
        if names := [name for name in entry.names if _plain(name[: len(prefix)]) == plain]:
            yield names


def _spelling(prefix: str, entries: list[ListedEntity]) -> str | None:
    """One spelling for all prefixes that the registry takes as the same; None if no name fits."""
    spellings = [{name[: len(prefix)] for name in names} for names in _starts(prefix, entries)]
    if all(prefix in each for each in spellings):
        return prefix if spellings or not prefix else None
    return min(min(each) for each in spellings)


def _following(prefix: str, entries: list[ListedEntity]) -> set[str]:
    names = (name for names in _starts(prefix, entries) for name in names)
    return {name[len(prefix)] for name in names if len(name) > len(prefix)}


def _orders(names: list[str]) -> list[str]:
    return [order for order, key in _ORDERS.items() if names == sorted(names, key=key)]


def _low_end(prefix: str, entries: list[ListedEntity]) -> dict[str, object]:
    names = [entry.name for entry in entries] or [""]
    below = [entry.key for entry in entries if _plain(entry.name) != _plain(names[-1])]
    seen = "".join(sorted(_following(prefix, entries)))
    ends = {"first": names[0], "last": names[-1], "below": below[-1:]}
    return {**ends, "seen": seen, "orders": _orders(names)}


def _between(call: Call, entries: list[ListedEntity]) -> Iterator[Call | Doubt]:
    prefix, low = call.prefixes[0], call.notes
    names = [entry.name for entry in reversed(entries)]
    # A registry that ignores the order asked for gives the same reply again.
    turned = bool(names) and names[-1] != low["first"]
    orders = [order for order in _orders(names) if turned and order in low["orders"]]
    if orders and any(entry.key in low["below"] for entry in entries):
        return
    seen = {*low["seen"], *_following(prefix, entries)}
    spans = [_span(_ORDERS[order], prefix, low["last"], names[0]) for order in orders]
    if spans and all(spans):
        yield from _within(call, seen, dict(zip(orders, filter(None, spans), strict=True)))
        return
    yield from _longer(call, _ASCII | seen, _ACCENTED, exact=True)
    foreign = {ord(each) for each in seen - _ASCII - _ACCENTED}
    for first, last in _SCRIPTS:
        if any(first <= code <= last for code in foreign) or (not prefix and first == _EUROPE[0]):
            yield from _sweep(call, prefix, first, last)
    if foreign or not orders:
        yield Doubt(prefix)


def _span(key: Callable[[str], str], prefix: str, low: str, high: str) -> tuple[str, str] | None:
    """The range of the next character, if the names at both ends start in the same way."""
    size = len(prefix)
    if key(low[:size]) != key(high[:size]) or _plain(low[:size]) != _plain(prefix):
        return None
    first, last = sorted((key(low[size : size + 1]), key(high[size : size + 1])))
    return first, last


def _within(call: Call, seen: set[str], spans: dict[str, tuple[str, str]]) -> Iterator[Call]:
    likely = {
        each
        for each in _ASCII | seen
        for order, (first, last) in spans.items()
        if first <= _ORDERS[order](each) <= last
    }
    ends = {end for span in spans.values() for end in span}
    is_wide = any(first != last for first, last in spans.values())
    unlikely = _PUNCTUATION | _ACCENTED if is_wide else _PUNCTUATION
    yield from _longer(call, likely, unlikely, exact="" in ends)
    if is_wide and not max(ends).isascii():
        codes = [ord(each) for end in ends for each in (end or " ") + end.swapcase()]
        for first, last in _SCRIPTS:
            yield from _sweep(call, call.prefixes[0], max(first, min(codes)), min(last, max(codes)))


def _longer(
    call: Call, likely: Iterable[str], unlikely: Iterable[str], exact: bool
) -> Iterator[Call]:
    prefix = call.prefixes[0]
    # XML drops a space at either end of a name, and the second of two.
    may_end = bool(prefix) and not prefix.endswith(" ")
    unusable = set() if may_end else {" "}
    if exact and may_end:
        yield replace(_ask(call, prefix), exact=True)
    for each in sorted(set(likely) - unusable):
        yield _ask(call, prefix + each)
    rest = [prefix + each for each in sorted(set(unlikely) - set(likely) - unusable)]
    for start in range(0, len(rest), _NAMES_A_CALL):
        yield _ask(call, *rest[start : start + _NAMES_A_CALL])


def _sweep(call: Call, stem: str, first: int, last: int) -> Iterator[Call]:
    usable = filter(str.isprintable, map(chr, range(first, last + 1)))
    if few := list(islice(usable, _NAMES_A_CALL)):
        asked = _ask(call, *(stem + each for each in few))
        yield replace(asked, notes={"sweep": [stem, ord(few[-1]) + 1, last]})
