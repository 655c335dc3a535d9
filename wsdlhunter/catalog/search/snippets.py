"""Cut out the part of a text that shows why it was found."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from wsdlhunter.catalog.search.syntax import Phrase
from wsdlhunter.catalog.search.tokens import Token, terms, tokens

WIDTH = 200

_LEAD = 40  # Characters shown before the first match.
_MAX_TEXT = 200_000
_MAX_MATCHES = 60  # The window is chosen among the first.


class Snippet(NamedTuple):
    text: str
    marks: list[tuple[int, int]]


class Highlighter:
    def __init__(self, phrases: Iterable[Phrase]) -> None:
        whole: set[str] = set()
        self._prefixes: set[str] = set()
        for phrase in phrases:
            whole.update(phrase.terms[: -1 if phrase.prefix else None])
            self._prefixes.update(phrase.terms[-1:] if phrase.prefix else ())
        self._enough = math.inf if self._prefixes else len(whole)  # No text can match more.
        options = [*map(re.escape, whole), *(re.escape(each) + r"\S*" for each in self._prefixes)]
        self._wanted = re.compile(rf"(?<!\S)(?:{'|'.join(options) or '(?!)'})(?!\S)")
        # A quick first test. Stemming keeps how a word begins, but folding may change anything.
        starts = {re.escape(term[:-2][:4] or term[0]) for term in whole | self._prefixes}
        self._may_match = re.compile("|".join([*starts, r"[^\0-\x7f]"]), re.I | re.A).search

    def snippet(self, texts: Sequence[str]) -> Snippet:
        """From the text that matches most words; of equals, the earliest."""
        texts = [text[:_MAX_TEXT] for text in texts if text]
        best = self._best(texts) if len(texts) > 1 else "".join(texts)
        text = " ".join(best.split())
        matches = list(islice(self._matches(text), _MAX_MATCHES))
        start, end = _window(text, matches)
        before, after = "…" * (start > 0), "…" * (end < len(text))
        marks = _marks(matches, start, end, len(before) - start)
        return Snippet(before + text[start:end] + after, marks)

    def marks(self, name: str) -> list[tuple[int, int]]:
        """The matches in a text that is shown whole."""
        return _marks(self._matches(name[:WIDTH]), 0, WIDTH, 0)

    def _best(self, texts: list[str]) -> str:
        best, most = texts[0], 0
        for text in texts:
            if most >= self._enough:
                break
            likely = " ".join(filter(self._may_match, text.split()))
            if (variety := len(set(self._wanted.findall(terms(likely))))) > most:
                best, most = text, variety
        return best

    def _matches(self, text: str) -> Iterator[Token]:
        offset = 0
        for chunk in text.split(" "):
            # Short chunks are quick to rule out, as their terms are cached.
            if self._may_match(chunk) and (len(chunk) > WIDTH or self._wanted.search(terms(chunk))):
                for term, start, end in tokens(chunk):
                    if self._wanted.match(term):
                        end = start + 1 if term[0] in self._prefixes else end
                        yield Token(term, offset + start, offset + end)
            offset += len(chunk) + 1


def _marks(matches: Iterable[Token], start: int, end: int, shift: int) -> list[tuple[int, int]]:
    """The matches between `start` and `end`, with those that touch joined."""
    marks: list[tuple[int, int]] = []
    for match in matches:
        if start <= match.start < end:
            left, right = match.start + shift, min(match.end, end) + shift
            if marks and left <= marks[-1][1]:
                left, right = marks[-1][0], max(right, marks.pop()[1])
            marks.append((left, right))
    return marks


def _window(text: str, matches: list[Token]) -> tuple[int, int]:
    def variety(number: int) -> int:
        limit = matches[number].start + WIDTH - _LEAD
        return len({each.term for each in matches[number : number + 20] if each.end <= limit})

    first = matches[max(range(len(matches)), key=variety)].start if matches else 0
    start = max(0, min(first - _LEAD, len(text) - WIDTH))
    if start and (space := text.find(" ", start - 1, first)) >= 0:
        start = space + 1
    end = min(len(text), start + WIDTH)
    if end < len(text) and (space := text.rfind(" ", max(first, end - 20), end + 1)) > 0:
        end = space
    return start, end
