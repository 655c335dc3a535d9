"""Rules against URLs that go on for ever: long paths, calendars and endless query variants."""

import re
from collections import Counter

from cachetools import LRUCache

from wsdlhunter.config import Config


def trap(url: str, config: Config, max_length: int) -> str | None:
    if 0 < max_length < len(url):
        return "URLLENGTH_LIMIT"
    segments = [segment for segment in url.partition("?")[0].split("/")[3:] if segment]
    if len(segments) > config.max_segments:
        return "WSDLHUNTER_MAX_SEGMENTS"
    # Counting anywhere in the path catches /a/b/a/b/ as well as /a/a/.
    if len(segments) > config.max_repeats and max(Counter(segments).values()) > config.max_repeats:
        return "WSDLHUNTER_MAX_REPEATS"
    return None


_DIGITS = re.compile(r"\d+")
_TOKEN = re.compile(r"[0-9a-f]{16,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.I)
_WORD = re.compile(r"\b[^\W\d_]+\b")
_DATED = re.compile(
    r"[?&;](?:\w*(?:date|month|year|week|day)|ym|cal\w*)=|=(?:19|20)\d\d-\d\d?\b"
    r"|/(?:19|20)\d\d(?:[/-]\d\d?){1,2}(?:/|\.\w+)?$|(?:calendar|kalender|agenda)\b.*\d",
    re.I,
)


def family_of(url: str) -> str:
    """What URLs have in common that differ only in their query, numbers or tokens."""
    *origin, path = url.partition("?")[0].split("/", 3)
    return f"{origin[-1]}/{_DIGITS.sub('0', _TOKEN.sub('0', path))}"


def has_token(url: str) -> bool:
    """Some sites put a fresh one in each link, so that no URL comes up twice."""
    return bool(_TOKEN.search(url))


def is_dated(url: str) -> bool:
    return bool(_DATED.search(url, url.find("/", 8)))


class Variants:
    """Each family may follow `most` links from pages that had nothing new, until one has."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._spent: LRUCache[str, int] = LRUCache(10_000)
        self._words: LRUCache[int, bool] = LRUCache(50_000)

    def has_new_words(self, family: str, text: str) -> bool:
        """A site can keep all its pages under one path, told apart only by `?id=`."""
        keys = {hash((family, word)) for word in _WORD.findall(text[:20_000])}
        new = [key for key in keys if not self._words.get(key)]
        for key in new:
            self._words[key] = True
        return bool(new)

    def renew(self, family: str) -> None:
        self._spent[family] = 0

    def spend(self, family: str) -> bool:
        spent = self._spent.get(family) or 0
        self._spent[family] = spent + 1
        return spent < self._most
