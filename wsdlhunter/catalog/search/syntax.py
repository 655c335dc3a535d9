"""Read a query. Any string is one: what is not a word, a quote or a minus only separates."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from wsdlhunter.catalog.search.tokens import Token, fold, is_unspaced, tokens

MAX_LENGTH = 2000
MAX_TERMS = 32

_QUOTES = str.maketrans(dict.fromkeys("“”„‟«»＂「」『』", '"'))
_PARTS = re.compile(r'((?<!\S)-)?(?:"([^"]*)"|([^\s"]+))')


class Phrase(NamedTuple):
    """Terms that must be adjacent; often just one."""

    terms: tuple[str, ...]
    prefix: bool = False  # The last term need only begin a term of the text.


class Word(NamedTuple):
    phrase: Phrase
    spelling: str  # Folded, but not stemmed.


@dataclass
class Query:
    words: list[Word] = field(default_factory=list)  # Each raises the rank.
    required: list[Phrase] = field(default_factory=list)
    excluded: list[Phrase] = field(default_factory=list)
    lists_all: bool = False  # It asks for nothing in particular.


def parse(text: str) -> Query:
    query = Query()
    for minus, quoted, bare in _PARTS.findall(text.strip()[:MAX_LENGTH].translate(_QUOTES)):
        part = quoted or bare
        if not (found := list(tokens(part))[:MAX_TERMS]):
            continue
        # `--verbose` is more likely to be pasted text than an exclusion.
        if minus and not bare.startswith("-"):
            query.excluded.append(_phrase(found))
            continue
        if quoted:
            query.required.append(_phrase(found))
        query.words += [
            Word(_phrase([token]), fold(part[token.start : token.end]))
            for number, token in enumerate(found)
            if not _is_tail(found, number)
        ]
    query.words = list({word.phrase: word for word in query.words}.values())[:MAX_TERMS]
    del query.required[MAX_TERMS:], query.excluded[MAX_TERMS:]
    query.lists_all = not query.words and bool(query.excluded or not text.strip())
    return query


def _is_tail(found: list[Token], number: int) -> bool:
    """Is this the lone character that ends a run of pairs?"""
    return number > 0 and found[number - 1].end == found[number].end


def _phrase(found: list[Token]) -> Phrase:
    terms = tuple(token.term for token in found)
    if _is_tail(found, len(found) - 1):
        return Phrase(terms[:-1])  # In the text, the run may go on.
    return Phrase(terms, is_unspaced(terms[-1]) and len(list(tokens(terms[-1]))) == 1)
