"""Write bounds on numbers and times as patterns, so that one search can meet them and others."""

import re
from collections.abc import Iterator
from decimal import Context, Decimal
from fractions import Fraction
from typing import NamedTuple

from wsdlhunter.wsdl.schema.values import Bound, ValueSet

_EXACT = Context(prec=1000)
_SPECIAL = re.compile(r"[\\|.?*+(){}\[\]^-]")
_ZONE = re.compile(r"(Z|[+-]\d\d:\d\d)$")
_ANY_FRACTION = r"(\.[0-9]*)?"


class Region(NamedTuple):
    """The texts that match all of `wanted`, and none of `unwanted`."""

    wanted: list[str]
    unwanted: list[str]


def literal(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def split_zone(time: str) -> tuple[str, str]:
    stem = _ZONE.sub("", time)
    return stem, time[len(stem) :]


def decimal_text(value: Fraction) -> str:
    return f"{_EXACT.divide(Decimal(value.numerator), Decimal(value.denominator)):f}"


def finite(bounds: tuple[Bound, ...]) -> list[tuple[Fraction, bool]]:
    """Each bound that is a number of a usual size, and whether it is exclusive."""
    numbers = (each for each in bounds if isinstance(each.value, Fraction | float))
    return [(Fraction(str(value)), exclusive) for value, exclusive in numbers if abs(value) < 1e90]


def regions(values: ValueSet) -> Iterator[Region]:
    """Narrow the search for a value. A time zone can make this inexact, so check what is found."""
    if values.family in ("decimal", "double"):
        yield from _number_regions(values)
    elif values.family == "duration":
        yield Region([], [])
    else:
        yield Region(
            [_later(str(value), not exclusive) for value, exclusive in values.lows],
            [_later(str(value), exclusive) for value, exclusive in values.highs],
        )


def _number_regions(values: ValueSet) -> Iterator[Region]:
    """Positive numbers, then negative ones. Below zero the bounds on the digits change places."""
    lows, highs = finite(values.lows), finite(values.highs)
    places = [] if values.fraction is None else [rf"[^.]*(\.[0-9]{{0,{values.fraction}}}0*)?"]
    for sign, factor, near, far in ((r"\+?", 1, lows, highs), ("-", -1, highs, lows)):
        if all(factor * value >= 0 for value, _ in far):
            wanted = [_greater(abs(v), not strict) for v, strict in near if factor * v >= 0]
            yield Region(
                [*places, *(sign + each for each in wanted or ["[0-9.]+"])],
                [sign + _greater(abs(value), strict) for value, strict in far],
            )
    if values.family == "double":
        yield Region([], [])  # The patterns may demand an exponent.


def _greater(value: Fraction, or_equal: bool) -> str:
    whole, _, places = decimal_text(value).lstrip("0").partition(".")
    options = [f"[1-9][0-9]{{{len(whole)},}}{_ANY_FRACTION}"]
    options += [f"{start}[0-9]{{{rest}}}{_ANY_FRACTION}" for start, rest in _higher(whole)]
    options += [rf"{whole}\.{start}[0-9]*" for start, _ in _higher(places)]
    options.append(rf"{whole}\.{places}0*[1-9][0-9]*")
    if or_equal:
        options.append(rf"{whole}\.{places}0*" if places else rf"{whole}(\.0*)?")
    return f"0*({'|'.join(options)})"


def _later(text: str, or_equal: bool) -> str:
    """Times are written with fixed widths, the greatest unit first."""
    text, _ = split_zone(text)
    options = [f"{start}.*" for start, _ in _higher(text)]
    options.append(literal(text) + (".*" if or_equal else r"\.?0*[1-9].*"))
    return "|".join(options)


def _higher(text: str) -> Iterator[tuple[str, int]]:
    """Each way to begin with a higher digit, and how many characters of the text are left."""
    for at, character in enumerate(text):
        if character in "012345678":
            yield f"{literal(text[:at])}[{int(character) + 1}-9]", len(text) - at - 1
