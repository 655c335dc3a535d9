"""Namespaces and SOAP actions look like addresses, and nothing answers there."""

import re

from wsdlhunter.extract.discovery.page import Page
from wsdlhunter.extract.html import text_of

_WORDS = r"name ?space|xmlns|soap[ _-]?action|namensraum|espac\w+ de nom|命名空间"
NAMESPACE = re.compile(_WORDS, re.I)
_LABEL = re.compile(
    rf"(?:(?:{_WORDS})[\w:]*|(?<![a-z])t?ns|(?-i:NS)|action(?:>|&gt;))"
    r"(?:</?(?!action)\w[^<>]*>|&\w+;|\W)*+$",
    re.I,
)
_REACH = 80


def is_labelled(text: str, start: int) -> bool:
    """Do the words ahead of the address at `start` call it one?"""
    return bool(_LABEL.search(text, max(0, start - _REACH), start))


def in_columns(page: Page) -> set[str]:
    """Those that a table's heading calls so."""
    found = set()
    for table in page.root.iter("table"):
        heading, *rows = [*table.iter("tr")] or [table]
        columns = [n for n, cell in enumerate(heading) if NAMESPACE.search(text_of(cell))]
        found |= {text_of(row[n]) for row in rows for n in columns if n < len(row)}
    return found
