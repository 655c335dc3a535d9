"""Make up text that a simple type allows."""

import base64
import math
from decimal import Decimal, InvalidOperation

from wsdlhunter.wsdl.samples.patterns import matching
from wsdlhunter.wsdl.schema.fields import Type
from wsdlhunter.wsdl.schema.simple_types import INTEGER_RANGES

_MAX_LENGTH = 2000
_MAX_EXPONENT = 100
_USUAL = {
    "anyURI": "urn:example",
    "boolean": "true",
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
    "language": "en",
    "time": "12:00:00",
    "yearMonthDuration": "P1Y",
}


def example(type_: Type, serial: int, depth: int = 0) -> str:
    """`serial` differs from one value to the next, as IDs must."""
    builtin, facets = type_.builtin, dict(type_.facets)
    if type_.enumeration:
        return next(filter(None, type_.enumeration), "")
    least = _count(facets.get("length") or facets.get("minLength"), 0)
    most = _count(facets.get("length") or facets.get("maxLength"), _MAX_LENGTH)
    if "pattern" in facets:
        return matching(facets["pattern"], min(max(least, 1), most))
    if type_.members and depth < 3:
        member = example(type_.members[0], serial, depth + 1)
        count = min(max(least, 1), _MAX_LENGTH // (len(member) + 1) + 1)
        return " ".join([member] * count) if builtin == "list" else member
    if builtin in INTEGER_RANGES or builtin in ("decimal", "float", "double"):
        return _number(builtin, facets)
    if usual := _USUAL.get(builtin):
        return facets.get("minInclusive") or facets.get("maxInclusive") or usual
    text = (f"id{serial}" if builtin == "ID" else "string").ljust(least, "x")[:most]
    if builtin == "base64Binary":
        return base64.b64encode(text.encode()).decode()
    return text.encode().hex().upper() if builtin == "hexBinary" else text


def _count(text: str | None, default: int) -> int:
    number = _decimal(text)
    return default if number is None else max(0, min(int(number), _MAX_LENGTH))


def _decimal(text: str | None) -> Decimal | None:
    try:
        number = Decimal(text or "")
    except InvalidOperation:
        return None
    return number if number.is_finite() and abs(number.adjusted()) < _MAX_EXPONENT else None


def _number(builtin: str, facets: dict[str, str]) -> str:
    """Return the whole number nearest to 1 or, if none is allowed, the middle of the range."""
    low, high = INTEGER_RANGES.get(builtin, (-math.inf, math.inf))
    bounds = []
    for facet in ("minInclusive", "minExclusive", "maxInclusive", "maxExclusive"):
        if (bound := _decimal(facets.get(facet))) is not None:
            bounds.append(bound)
            exclusive = facet.endswith("Exclusive")
            if facet.startswith("min"):
                low = max(low, math.floor(bound) + 1 if exclusive else math.ceil(bound))
            else:
                high = min(high, math.ceil(bound) - 1 if exclusive else math.floor(bound))
    if low > high:
        return f"{(bounds[0] + bounds[-1]) / 2:f}"
    return str(int(max(low, min(1, high))))
