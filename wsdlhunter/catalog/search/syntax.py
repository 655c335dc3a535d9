"""Read a query. Any string is one: what is not a word, a quote or a minus only separates."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice, product
from typing import NamedTuple

from wsdlhunter.catalog.search.tokens import Token, fold, is_unspaced, tokens

MAX_LENGTH = 2000
MAX_TERMS = 32

_MAX_FORMS = 16  # Of one phrase.
_LONG_WORD = 8  # A shorter one that is not found is more likely misspelt than made of others.

_QUOTES = str.maketrans(dict.fromkeys("“”„‟«»＂「」『』", '"'))
_PARTS = re.compile(r'((?<!\S)-)?(?:"([^"]*)"|([^\s"]+))')


class Phrase(NamedTuple):
    """Terms that must be adjacent; often just one."""

    terms: tuple[str, ...]
    prefix: bool = False  # The last term need only begin a term of the text.


class Word(NamedTuple):
    phrase: Phrase
    spelling: str  # Folded, but not stemmed.
    divided: tuple[Phrase, ...] = ()  # As the index has it where it was written like `FedEx`.


@dataclass
class Query:
    words: list[Word] = field(default_factory=list)  # Each raises the rank.
    required: list[list[Phrase]] = field(default_factory=list)  # Each in any of its forms.
    excluded: list[Phrase] = field(default_factory=list)
    lists_all: bool = False  # It asks for nothing in particular.


def parse(
    text: str,
    divide: Callable[[str], Sequence[tuple[str, ...]]],
    is_found: Callable[[Phrase], bool],
) -> Query:
    """Case never counts. `divide` gives the terms that a word may be made of."""
    query, divisions = Query(), cache(divide)
    text = text.strip()[:MAX_LENGTH].translate(_QUOTES).lower()
    room = 3 * MAX_TERMS  # Each word takes look-ups.
    for minus, quoted, bare in _PARTS.findall(text):
        part = quoted or bare
        if not (found := list(tokens(part))[: min(MAX_TERMS, room)]):
            continue
        room -= len(found)
        words = []
        for number, token in enumerate(found):
            if not _is_tail(found, number):
                spelling = fold(part[token.start : token.end])
                divided = tuple(filter(is_found, map(Phrase, divisions(spelling))))
                words.append(Word(_phrase([token]), spelling, divided))
        # `--verbose` is more likely to be pasted text than an exclusion.
        if minus and not bare.startswith("-"):
            query.excluded += _forms(found, words)
        elif quoted:
            query.required.append(_forms(found, words))
            query.words += words
        else:
            for word in words:
                query.words += [word, *_parts_instead(word, divisions(word.spelling), is_found)]
    query.words = list({word.phrase: word for word in query.words}.values())[:MAX_TERMS]
    query.lists_all = not query.words and bool(query.excluded or not text)
    return query


def _forms(found: list[Token], words: list[Word]) -> list[Phrase]:
    """The tokens as a phrase, with each of their words whole or divided."""
    whole = _phrase(found)
    divided = {word.phrase.terms[0]: [each.terms for each in word.divided] for word in words}
    choices = product(*([*divided.get(term, ()), (term,)] for term in whole.terms))
    forms = (Phrase(sum(each, ()), whole.prefix) for each in islice(choices, _MAX_FORMS))
    return list(dict.fromkeys([whole, *forms]))


def _parts_instead(
    word: Word, divisions: Sequence[tuple[str, ...]], is_found: Callable[[Phrase], bool]
) -> list[Word]:
    """If nothing has `GetWeatherByZip`, its parts are looked for."""
    parts = divisions[0] if divisions and not word.divided else ()
    is_likely = parts and len(word.spelling) >= max(_LONG_WORD, 3 * len(parts))
    if not is_likely or is_found(word.phrase):
        return []
    return [Word(Phrase((each,)), each) for each in parts]


def _is_tail(found: list[Token], number: int) -> bool:
    """Is this the lone character that ends a run of pairs?"""
    return number > 0 and found[number - 1].end == found[number].end


def _phrase(found: list[Token]) -> Phrase:
    terms = tuple(token.term for token in found)
    if _is_tail(found, len(found) - 1):
        return Phrase(terms[:-1])  # In the text, the run may go on.
    return Phrase(terms, is_unspaced(terms[-1]) and len(list(tokens(terms[-1]))) == 1)
