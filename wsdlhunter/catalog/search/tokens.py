"""Turn text into terms. The index and queries share this, on both databases."""

import re
import threading
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import Stemmer

GAP = "¦"  # Stands between the items of a list, so that no phrase spans two of them.
MAX_TERM = 40

# Scripts that are written without spaces: Thai and Lao, Myanmar, Khmer, Hangul, kana and Han.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1100-\u11ff\u1780-\u17ff\u3005-\u3007\u3040-\u31ff"
    "\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\uff66-\uffdc\U00020000-\U000323af]"
)
# Accents, Hebrew and Arabic vowel points, and invisible joiners. Indic vowel signs are letters.
_ACCENTS = re.compile(
    "[\xad\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u0670\u200c\u200d\ufe00-\ufe0f]"
)
_LETTERS = str.maketrans(
    {"æ": "ae", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "ł": "l", "œ": "oe", "ø": "o", "þ": "th"}
)
# These work on shapes: Upper, lower, digit, character of an unspaced script, mark.
_PIECES = re.compile(r"UU+s(?![lsm])|(?:Um*)+(?![lsm])|(?:Um*)?[ls][lsm]*|d+|(?:cm*)+")
_ASCII_PIECES = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")  # The same.

_stemmer, _stemming = Stemmer.Stemmer("english", 0), threading.Lock()


class Token(NamedTuple):
    term: str
    start: int
    end: int


class _Shapes(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        kind = unicodedata.category(character)
        if kind[0] == "M" or character in "\xad\u200c\u200d\uff9e\uff9f":
            shape = "m"
        elif kind == "Nd":
            shape = "d"
        elif kind[0] != "L" and kind != "Nl":
            shape = " "
        elif _UNSPACED.match(character):
            shape = "c"
        else:
            shape = "U" if kind in ("Lu", "Lt") else "l"
        self[code] = shape
        return shape


_SHAPES = _Shapes({ord("s"): "s"})  # An s keeps its own shape for plurals such as `URLs`.


def tokens(text: str) -> Iterator[Token]:
    """Words are split at case changes and digits; unspaced scripts give overlapping pairs.

    The last character of a run of pairs stands alone, so each character starts some term.
    """
    shapes = text.translate(_SHAPES)
    for piece in _PIECES.finditer(shapes):
        start, end = piece.span()
        if shapes[start] == "c":
            yield from _pairs(text[start:end], piece[0], start)
        elif term := _term(text[start:end]):
            yield Token(term, start, end)


def terms(text: str) -> str:
    """The terms of `text`, with spaces between."""
    chunks = (_cached(chunk) if len(chunk) < 80 else _terms(chunk) for chunk in text.split())
    return " ".join(filter(None, chunks))


def listed(items: Iterable[str | None]) -> str:
    return f" {GAP} ".join(filter(None, map(terms, filter(None, items))))


def is_unspaced(term: str) -> bool:
    return _UNSPACED.match(term) is not None


def fold(text: str) -> str:
    """Drop differences of case, accent and width."""
    if text.isascii():
        return text.lower()
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", plain.translate(_LETTERS))


def stem(word: str) -> str:
    with _stemming:  # A stemmer must not be used by two threads at once.
        return str(_stemmer.stemWord(word))


def _pairs(run: str, shapes: str, offset: int) -> Iterator[Token]:
    starts = [place for place, shape in enumerate(shapes) if shape == "c"]
    plain = "m" not in shapes and fold(run) == run
    for start, end in zip(starts, [*starts[2:], len(run), len(run)], strict=False):
        pair = run[start:end]
        yield Token(pair if plain else fold(pair)[:MAX_TERM], offset + start, offset + end)


@lru_cache(maxsize=30_000)
def _term(word: str) -> str:
    if len(word) > 2 and word[-1] == "s" and word[:-1].isupper():
        word = word[:-1]
    # Some ligatures unfold into several words, or into punctuation.
    return stem(re.sub(r"[^a-z0-9\x80-\U0010ffff]", "", fold(word))[:MAX_TERM])


def _terms(chunk: str) -> str:
    if chunk.isascii():
        return " ".join(map(_term, _ASCII_PIECES.findall(chunk)))
    return " ".join(token.term for token in tokens(chunk))


_cached = lru_cache(maxsize=10_000)(_terms)
