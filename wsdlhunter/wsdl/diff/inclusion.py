"""Show that one set of values holds another. What cannot be shown is taken not to hold."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from wsdlhunter.wsdl.schema.automata import Budget, find_text, matches
from wsdlhunter.wsdl.schema.lexical import LEXICAL
from wsdlhunter.wsdl.schema.patterns import PatternError
from wsdlhunter.wsdl.schema.simple_types import INTEGER_RANGES
from wsdlhunter.wsdl.schema.values import COLLAPSE, REPLACE, Bound, ValueSet

_EXACT_INTEGERS = {"float": 2**24, "double": 2**53}
_NORMALISED = {REPLACE: LEXICAL["normalizedString"], COLLAPSE: LEXICAL["token"]}
_ANY_TEXT = ("string", "normalizedString", "token", "anySimpleType", "anyAtomicType")
# These ask more of a value than a spelling: that it is unique, refers to one, or is a URI.
_BEYOND_SPELLING = ("ID", "IDREF", "ENTITY", "anyURI")
# A string can hold their spelling, but then it no longer means the same.
_ENCODED_TEXT = ("base64Binary", "hexBinary", "QName")
_MAX_COUNTED = 300  # A search goes through the lengths up to its limit, one at a time.


@dataclass(slots=True)
class Excess:
    """What one side accepts and the other may not."""

    values: list[str] = field(default_factory=list)
    """Of enumerations."""
    more: bool = False


class Inclusion:
    def __init__(self, budget: Budget) -> None:
        self._budget = budget

    def excess(self, ones: Sequence[ValueSet], others: Sequence[ValueSet]) -> Excess:
        found = Excess()
        unlisted = [other for other in others if other.enumeration is None]
        for one in ones:
            if one in others or any(self._holds(other, one) for other in unlisted):
                continue
            if one.enumeration is not None:
                # Where only the spelling is narrower, as by white space, no value is to blame.
                fitting = [other for other in others if self._reads_alike(other, one)]
                for text in one.enumeration:
                    if _may_send(one, text) and not any(
                        _has(other, one, text) for other in fitting
                    ):
                        respelled = any(_has(other, one, text) for other in others)
                        found.more |= respelled
                        found.values += [] if respelled else [text]
            elif lists := [
                other
                for other in unlisted
                if one.items and other.items and self._holds(replace(other, items=one.items), one)
            ]:
                items = self.excess(one.items, lists[0].items)
                found.values += items.values
                found.more |= items.more
            else:
                found.more = True
        return found

    def _holds(self, wide: ValueSet, narrow: ValueSet) -> bool:
        """Compare all but the enumerations."""
        if wide.family == "string":
            return self._text_holds(wide, narrow)
        if wide.items:
            return self._list_holds(wide, narrow)
        return (
            self._reads_alike(wide, narrow)
            and _lengths_hold(wide, narrow.min_length, narrow.max_length)
            and _bounds_hold(wide.lows, narrow.lows, False)
            and _bounds_hold(wide.highs, narrow.highs, True)
            and _digits_hold(wide, narrow)
        )

    def _reads_alike(self, wide: ValueSet, narrow: ValueSet) -> bool:
        """Does `wide` take every spelling that `narrow` takes of a value that both have?"""
        if wide.family == "string" or (wide.items and not narrow.items):
            return narrow.family == "string" and wide.white_space >= narrow.white_space
        if wide.family != narrow.family:
            most = _EXACT_INTEGERS.get(wide.builtin, 0)
            alike = narrow.builtin in INTEGER_RANGES and 0 < _magnitude(narrow) <= most
        else:
            alike = (wide.builtin, narrow.builtin) != ("float", "double")
        lexical = LEXICAL.get(wide.builtin)
        changed = [lexical] if lexical and wide.builtin != narrow.builtin else []
        return alike and self._spelled(narrow, *changed, *wide.patterns)

    def _text_holds(self, wide: ValueSet, narrow: ValueSet) -> bool:
        if narrow.builtin in _ENCODED_TEXT and wide.builtin != "anySimpleType":
            return False
        if wide.builtin in _BEYOND_SPELLING and wide.builtin != narrow.builtin:
            return False
        patterns = list(wide.patterns)
        if wide.builtin not in (*_ANY_TEXT, narrow.builtin):
            patterns.append(LEXICAL[wide.builtin])
        if wide.white_space < narrow.white_space:
            # It sees the white space that the other side removed or replaced first.
            if patterns or (wide.max_length is not None and narrow.white_space == COLLAPSE):
                return False
        elif wide.white_space > narrow.white_space and (patterns or wide.min_length):
            patterns.append(_NORMALISED[wide.white_space])
        least, most = _characters(narrow)
        if wide.min_length > least and self._has_text(narrow, 0, wide.min_length - 1):
            return False
        if not _lengths_hold(wide, wide.min_length, most) and self._has_text(
            narrow, (wide.max_length or 0) + 1, None
        ):
            return False
        return self._spelled(narrow, *patterns)

    def _list_holds(self, wide: ValueSet, narrow: ValueSet) -> bool:
        items, lengths = narrow.items, (narrow.min_length, narrow.max_length)
        if not items:  # A single word is a list of one.
            items, lengths = (narrow,), (1, 1)
            if not self._spelled(narrow, r"\S+"):
                return False
        return (
            _lengths_hold(wide, *lengths)
            and self._spelled(narrow, *wide.patterns)
            and self.excess(items, wide.items) == Excess()
        )

    def _spelled(self, values: ValueSet, *patterns: str) -> bool:
        """Does every text of the set match all the patterns?"""
        unless = [pattern for pattern in patterns if pattern not in values.patterns]
        return not any(self._has_text(values, 0, None, pattern) for pattern in unless)

    def _has_text(self, values: ValueSet, least: int, most: int | None, *unless: str) -> bool:
        """May the set have a text of such a length, other than those that match `unless`?"""
        low, high = _characters(values)
        if high is not None:
            most = high if most is None else min(most, high)
        if not (unless or values.patterns) and values.builtin in _ANY_TEXT:
            return most is None or max(least, low) <= most
        # Leaving out a limit only adds texts, so the answer errs on the side of yes.
        least = min(max(least, low), max(least, _MAX_COUNTED))
        own = [LEXICAL.get(values.builtin), _NORMALISED.get(values.white_space), *values.patterns]
        try:
            return find_text(filter(None, own), least, most, unless, self._budget) is not None
        except PatternError:
            return True


def _may_send(values: ValueSet, text: str) -> bool:
    """An enumeration may list what another of its facets forbids."""
    try:
        spelled = values.family != "string" or all(matches(p, text) for p in values.patterns)
    except PatternError:
        spelled = True
    return spelled and replace(values, enumeration=None).has_value(text)


def _has(wide: ValueSet, narrow: ValueSet, text: str) -> bool:
    try:
        if wide.builtin != narrow.builtin or wide.items != narrow.items:
            return wide.builtin not in _BEYOND_SPELLING[:3] and wide.accepts(text)
        patterns = set(wide.patterns).difference(narrow.patterns)
        return wide.has_value(text) and all(matches(p, wide.normalised(text)) for p in patterns)
    except PatternError:
        return False


def _characters(values: ValueSet) -> tuple[int, int | None]:
    """The length of other types counts items or bytes."""
    return (values.min_length, values.max_length) if values.family == "string" else (0, None)


def _lengths_hold(wide: ValueSet, least: int, most: int | None) -> bool:
    short = wide.max_length is None or (most is not None and most <= wide.max_length)
    return short and wide.min_length <= least


def _bounds_hold(wide: Sequence[Bound], narrow: Sequence[Bound], upper: bool) -> bool:
    return all(any(own.within(outer, upper) for own in narrow) for outer in wide)


def _magnitude(values: ValueSet) -> float:
    sides = [
        [b.value for b in side if not isinstance(b.value, str)]
        for side in (values.lows, values.highs)
    ]
    return max(abs(side[0]) if side else math.inf for side in sides)


def _digits_hold(wide: ValueSet, narrow: ValueSet) -> bool:
    places = math.inf if narrow.fraction is None else narrow.fraction
    if wide.fraction is not None and places > wide.fraction:
        return False
    if wide.digits is None or (narrow.digits is not None and narrow.digits <= wide.digits):
        return True
    most = _magnitude(narrow)
    return most != math.inf and len(str(int(most)).lstrip("0")) + places <= wide.digits
