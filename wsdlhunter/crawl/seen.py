"""A bounded memory of the links already sent to the frontier, which has the last word."""

from wsdlhunter.items import Zone

_GENERATION = 50_000


class SeenLinks:
    def __init__(self) -> None:
        self._recent: dict[int, int] = {}
        self._older: dict[int, int] = {}

    def has(self, url: str, zone: Zone | None, depth: int) -> bool:
        """Was it sent at this depth or nearer the start?"""
        key = hash((url, zone))
        known = self._recent.get(key)
        if known is None and (known := self._older.get(key)) is not None:
            self._recent[key] = known
        return known is not None and known <= depth

    def add(self, url: str, zone: Zone | None, depth: int) -> None:
        if len(self._recent) >= _GENERATION:
            self._older, self._recent = self._recent, {}
        self._recent[hash((url, zone))] = depth

    def clear(self) -> None:
        self._recent, self._older = {}, {}
