"""The table of what ranking and filtering need to know of each service.

Like the full-text tables it is derived, so it is kept out of the catalog's own metadata.
"""

from sqlalchemy import BigInteger, Boolean, Column, LargeBinary, MetaData, Table, Text, func, select

from wsdlhunter.catalog.columns import Id
from wsdlhunter.catalog.search.subjects import FACETS, Fields, Subject
from wsdlhunter.catalog.search.tokens import GAP
from wsdlhunter.catalog.statements import Values

# Between facets, and between the values of one. `str.split` takes both for white space.
NEXT_FACET, NEXT_VALUE = "\x1e", "\x1f"

entry = Table(
    "wh_search_entry",
    MetaData(),
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("stamp", BigInteger, nullable=False),  # Rises with each commit.
    Column("digest", BigInteger),  # Of its terms. NULL once the service has been deleted.
    Column("copy_key", BigInteger),
    Column("gone", Boolean),
    Column("sizes", LargeBinary, nullable=False),  # A byte for the length of each field.
    Column("facets", Text, nullable=False),
    Column("words", Text, nullable=False),  # The terms of its own and its operations' names.
)

LAST_STAMP = select(func.coalesce(func.max(entry.c.stamp), 0))
DELETED: Values = {
    "digest": None,
    "copy_key": None,
    "gone": None,
    "sizes": bytes(len(Fields._fields)),
    "facets": NEXT_FACET * (len(FACETS) - 1),
    "words": "",
}


def describe(subject: Subject, fields: Fields) -> Values:
    facets = (NEXT_VALUE.join(map(tidy, values)) for values in subject.facets())
    return {
        "copy_key": subject.row.copy_key,
        "gone": subject.row.gone_at is not None,
        "sizes": bytes(map(_size, fields)),
        "facets": NEXT_FACET.join(facets),
        "words": " ".join(dict.fromkeys(f"{fields.name} {fields.operations}".split())),
    }


def tidy(value: str) -> str:
    return " ".join(value.split())


def length_of(size: int) -> float:
    """The number of terms that a size stands for."""
    return float(2 ** ((size - 1) / 2))


def _size(terms: str) -> int:
    """Lengths in steps of the square root of two, so that few need telling apart."""
    length = terms.count(" ") + 1 - terms.count(GAP) if terms else 0
    return (length * length).bit_length()
