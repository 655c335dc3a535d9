"""Make up text that a simple type allows.

Natural values are tried first, and then the patterns are searched. Whatever its source, a value
is only given out once every facet has accepted it.
"""

import base64
import math
import re
import string
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import chain, count, islice

from wsdlhunter.wsdl.samples.ranges import decimal_text, finite, literal, regions, split_zone
from wsdlhunter.wsdl.schema.automata import Budget, automaton_of, find_text
from wsdlhunter.wsdl.schema.fields import Type
from wsdlhunter.wsdl.schema.lexical import LEXICAL
from wsdlhunter.wsdl.schema.patterns import PatternError
from wsdlhunter.wsdl.schema.values import COLLAPSE, REPLACE, ValueSet, value_sets

MAX_LENGTH = 20_000
_MAX_REFUSALS = 40  # In a row, before a source of values is given up.
_MAX_MEMBERS = 20
_TIMES = {
    "date": "2024-01-31",
    "dateTime": "2024-01-31T12:00:00Z",
    "dateTimeStamp": "2024-01-31T12:00:00Z",
    "dayTimeDuration": "P1D",
    "duration": "P1D",
    "gDay": "---31",
    "gMonth": "--01",
    "gMonthDay": "--01-31",
    "gYear": "2024",
    "gYearMonth": "2024-01",
    "time": "12:00:00",
    "yearMonthDuration": "P1Y",
}
_WORDS = {"anyURI": "urn:example", "ID": "id", "language": "en"}
_NEED_A_DTD = ("ENTITY", "NOTATION")
_DIGITS = re.compile(r"[0-9]+")
_NUMBERS = ("decimal", "double")


class Values:
    """The different values of one type, each made when it is first asked for."""

    def __init__(self, type_: Type, budget: Budget) -> None:
        self._sets = value_sets(_looked_into(type_))
        self._found: list[str] = []
        sources = (_distinct(each, _listed(type_), budget) for each in self._sets)
        self._source = chain.from_iterable(sources)

    def __iter__(self) -> Iterator[str]:
        for position in count():
            if position == len(self._found):
                self._found += islice(self._source, 1)
            if position == len(self._found):
                return
            yield self._found[position]

    def accepts(self, text: str) -> bool:
        return any(_accepts(each, text) for each in self._sets)

    def value(self, text: str) -> object:
        """Equal for two spellings of one value."""
        return next((each.value(text) for each in self._sets if _accepts(each, text)), text)


def _looked_into(type_: Type, depth: int = 0) -> Type:
    """Comparisons know a standard's type by its name only. A sample needs what it holds."""
    members = type_.members[: _MAX_MEMBERS >> depth]
    inner = tuple(_looked_into(each, depth + 1) for each in members)
    return replace(type_, kind="simple", name=None, base=None, members=inner)


def _listed(type_: Type) -> tuple[str, ...]:
    """The enumeration in its author's order, which tends to put the usual value first."""
    return type_.enumeration or tuple(v for m in type_.members[:3] for v in m.enumeration)


def _accepts(values: ValueSet, text: str) -> bool:
    try:
        return len(text) <= MAX_LENGTH and values.accepts(text)
    except PatternError:
        return False


def _distinct(values: ValueSet, listed: tuple[str, ...], budget: Budget) -> Iterator[str]:
    """Yield accepted texts, no two with the same value, and the empty one last."""
    if values.builtin in _NEED_A_DTD and values.enumeration is None:
        return
    if values.patterns and budget.steps <= 0:
        return
    seen = {values.value("")}
    given: list[str] = []
    sources: list[tuple[Iterator[str], int]]
    if values.enumeration is not None:
        texts = dict.fromkeys((*listed, *values.enumeration))
        sources = [(_respelled(values, iter(texts), budget), 2 * len(texts))]
    else:
        natural = _respelled(values, _natural(values, budget), budget)
        sources = [(natural, _MAX_REFUSALS), (_searched(values, given, budget), _MAX_REFUSALS)]
    for source, patience in sources:
        refusals = 0
        with suppress(PatternError):
            for text in source:
                _charge(values, text, budget)
                if values.value(text) not in seen and _accepts(values, text):
                    seen.add(values.value(text))
                    given.append(text)
                    refusals = 0
                    yield text
                elif (refusals := refusals + 1) > patience:
                    break
    if _accepts(values, ""):
        yield ""


def _charge(values: ValueSet, text: str, budget: Budget) -> None:
    """Running a pattern costs time too, and a schema may hold thousands of huge ones."""
    if values.patterns:
        if budget.steps <= 0:
            raise PatternError("the search is too large")
        budget.steps -= sum(len(text) + automaton_of(each).size // 10 for each in values.patterns)


def _natural(values: ValueSet, budget: Budget) -> Iterator[str]:
    if values.builtin == "list":
        return _lists(values, budget)
    if values.builtin == "boolean":
        return iter(("true", "false", "1", "0"))
    if values.family in _NUMBERS:
        return map(decimal_text, _numbers(values))
    return _times(values) if values.builtin in _TIMES else _words(values)


def _words(values: ValueSet) -> Iterator[str]:
    word = _WORDS.get(values.builtin, "string").ljust(min(values.min_length, MAX_LENGTH), "x")
    most = MAX_LENGTH if values.max_length is None else values.max_length
    for number in count(1):
        suffix = str(number) if number > 1 else ""
        text = word[: max(most - len(suffix), 0)] + suffix
        if values.builtin == "base64Binary":
            text = base64.b64encode(text.encode()).decode()
        yield text.encode().hex().upper() if values.builtin == "hexBinary" else text


def _numbers(values: ValueSet) -> Iterator[Fraction]:
    """Those nearest to 1, with as few decimal places as the bounds allow."""
    lows, highs = finite(values.lows), finite(values.highs)
    for places in range(min(100 if values.fraction is None else values.fraction, 100) + 1):
        scale = 10**places
        firsts = (math.floor(v * scale) + 1 if x else math.ceil(v * scale) for v, x in lows)
        lasts = (math.ceil(v * scale) - 1 if x else math.floor(v * scale) for v, x in highs)
        first, last = max(firsts, default=-(10**99)), min(lasts, default=10**99)
        if first <= last:
            start = max(first, min(scale, last))
            steps = chain(range(start, last + 1), range(start - 1, first - 1, -1))
            yield from (Fraction(step, scale) for step in steps)


def _times(values: ValueSet) -> Iterator[str]:
    """A usual time and the bounds, then ever more distant neighbours of each."""
    usual = _TIMES[values.builtin]
    bounds = [str(bound.value) for bound in values.lows + values.highs]
    yield from (usual, usual.removesuffix("Z"), *bounds)
    for distance in count(1):
        for text in bounds or [usual]:
            stem, zone = split_zone(text)
            for unit in reversed(list(_DIGITS.finditer(stem))):
                for number in (int(unit[0]) + distance, int(unit[0]) - distance):
                    width = 1 if values.family == "duration" else len(unit[0])
                    yield f"{stem[: unit.start()]}{number:0{width}}{stem[unit.end() :]}{zone}"
            if distance == 1 and values.family == "duration":  # For bounds that are close.
                yield from (f"{stem}T1H", f"{stem}1M", f"{stem}1S", "PT1S", f"{stem}1D")
        if not _DIGITS.search("".join(bounds or [usual])):
            return


def _lists(values: ValueSet, budget: Budget) -> Iterator[str]:
    size = min(max(values.min_length, 1), MAX_LENGTH)
    for item in values.items:
        words = (each for each in _distinct(item, (), budget) if each.split() == [each])
        for word in words:
            yield " ".join([word] * min(size, MAX_LENGTH // len(word) + 1))


def _respelled(values: ValueSet, texts: Iterator[str], budget: Budget) -> Iterator[str]:
    """Where only a pattern refuses a number or a time, try another way to write it."""
    flexible = values.patterns and (values.family in _NUMBERS or values.builtin in _TIMES)
    failures = 0
    for text in texts:
        if flexible and failures < 3 and values.has_value(text) and not _accepts(values, text):
            other = find_text([*_patterns(values), _spellings(values, text)], budget=budget)
            failures += other is None
            text = other or text
        yield text


def _spellings(values: ValueSet, text: str) -> str:
    """A pattern for `007.00` as well as `7`, or for a time with or without a zone."""
    zeros = "0*" if "." in text else r"(\.0+)?"
    if values.family in _NUMBERS:
        sign = "-" if text.startswith("-") else r"\+?"
        return rf"{sign}0*{literal(text.lstrip('+-'))}{zeros}([eE]\+?0+)?"
    return rf"{literal(split_zone(text)[0])}{zeros}(Z|[+\-].*)?"


def _patterns(values: ValueSet) -> list[str]:
    """The type's own, and those that keep a text well-formed and as white space would leave it."""
    spacing = {COLLAPSE: LEXICAL["token"], REPLACE: LEXICAL["normalizedString"]}
    lexical = LEXICAL.get(values.builtin) or spacing.get(values.white_space)
    if values.builtin == "list" and values.items:
        item = f"({'|'.join(_item_pattern(each) for each in values.items)})"
        lexical = f"{item}( {item}){{{max(values.min_length - 1, 0)},}}"
    return [*values.patterns, *([lexical] if lexical else [])]


def _item_pattern(item: ValueSet) -> str:
    if item.enumeration:
        return "|".join(map(literal, item.enumeration))
    return item.patterns[-1] if item.patterns else LEXICAL.get(item.builtin, r"\S+")


def _searched(values: ValueSet, given: list[str], budget: Budget) -> Iterator[str]:
    """The shortest texts that match all the patterns and lie within the bounds."""
    least, most = values.min_length, values.max_length
    if values.builtin == "hexBinary":
        least, most = 2 * least, most and 2 * most
    elif values.builtin == "base64Binary":
        least, most = 4 * math.ceil(least / 3), most and 4 * math.ceil(most / 3)
    elif values.builtin == "list":
        least, most = 0, None
    tried = list(given)
    for wanted, unwanted in regions(values):
        while least <= MAX_LENGTH:
            excluded = [*unwanted, *map(literal, tried)]
            unless = ["|".join(excluded)] if excluded else []
            text = find_text([*_patterns(values), *wanted], max(least, 1), most, unless, budget)
            if text is None:
                break
            tried.append(text)
            yield text
            for other in _variations(text) if _accepts(values, text) else ():
                _charge(values, other, budget)
                if other not in tried and _accepts(values, other):
                    tried.append(other)
                    yield other


def _variations(text: str) -> Iterator[str]:
    """Change one of the last few characters, which is far cheaper than another search."""
    for at in reversed(range(len(text))[-8:]):
        for alphabet in (string.digits, string.ascii_uppercase, string.ascii_lowercase):
            if text[at] in alphabet:
                yield from (text[:at] + each + text[at + 1 :] for each in alphabet)
