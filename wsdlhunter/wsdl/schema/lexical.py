"""How the values of each built-in type are written, once white space is dealt with.

The patterns of names and numbers are exact. Those of dates also admit days such as 31 February.
"""

from wsdlhunter.wsdl.schema.simple_types import INTEGER_RANGES

_DECIMAL = r"[+\-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)"
_YEAR = "-?([1-9][0-9]{3,}|0[0-9]{3})"
_MONTH = "(0[1-9]|1[0-2])"
_DAY = "(0[1-9]|[12][0-9]|3[01])"
_TIME = r"(([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](\.[0-9]+)?|24:00:00(\.0+)?)"
_ZONE = r"(Z|[+\-]((0[0-9]|1[0-3]):[0-5][0-9]|14:00))"
_SECONDS = r"[0-9]+(\.[0-9]+)?S"
_CLOCK = f"T([0-9]+H([0-9]+M)?({_SECONDS})?|[0-9]+M({_SECONDS})?|{_SECONDS})"
_MONTHS = "([0-9]+Y([0-9]+M)?|[0-9]+M)"
_DAYS = f"([0-9]+D({_CLOCK})?|{_CLOCK})"
_NC_NAME = r"[\i-[:]][\c-[:]]*"
_BASE64 = "([A-Za-z0-9+/] ?)"
_PADDED = f"{_BASE64}{{2}}[AEIMQUYcgkosw048] ?=|{_BASE64}[AQgw] ?= ?="

LEXICAL = {
    "normalizedString": r"[^\t\n\r]*",
    **dict.fromkeys(("token", "anyURI"), r"(\S+( \S+)*)?"),
    "language": "[a-zA-Z]{1,8}(-[a-zA-Z0-9]{1,8})*",
    "NMTOKEN": r"\c+",
    "Name": r"\i\c*",
    **dict.fromkeys(("NCName", "ID", "IDREF", "ENTITY"), _NC_NAME),
    **dict.fromkeys(("QName", "NOTATION"), f"({_NC_NAME}:)?{_NC_NAME}"),
    "boolean": "true|false|1|0",
    "decimal": _DECIMAL,
    **dict.fromkeys(INTEGER_RANGES, r"[+\-]?[0-9]+"),
    **dict.fromkeys(("float", "double"), rf"{_DECIMAL}([eE][+\-]?[0-9]+)?|-?INF|NaN"),
    "date": f"{_YEAR}-{_MONTH}-{_DAY}{_ZONE}?",
    "dateTime": f"{_YEAR}-{_MONTH}-{_DAY}T{_TIME}{_ZONE}?",
    "dateTimeStamp": f"{_YEAR}-{_MONTH}-{_DAY}T{_TIME}{_ZONE}",
    "time": f"{_TIME}{_ZONE}?",
    "gYear": f"{_YEAR}{_ZONE}?",
    "gYearMonth": f"{_YEAR}-{_MONTH}{_ZONE}?",
    "gMonth": f"--{_MONTH}{_ZONE}?",
    "gMonthDay": f"--{_MONTH}-{_DAY}{_ZONE}?",
    "gDay": f"---{_DAY}{_ZONE}?",
    "duration": f"-?P({_MONTHS}{_DAYS}?|{_DAYS})",
    "dayTimeDuration": f"-?P{_DAYS}",
    "yearMonthDuration": f"-?P{_MONTHS}",
    "hexBinary": "([0-9a-fA-F]{2})*",
    "base64Binary": f"({_BASE64}{{4}})*({_PADDED})?",
}
"""A type that is not here, such as `string`, takes any text."""
