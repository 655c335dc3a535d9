"""A bounded memory of the links already sent to the frontier, which has the last word."""

from wsdlhunter.items import Zone
from wsdlhunter.scope.recent import Recent


class SeenLinks:
    def __init__(self) -> None:
        self._depths: Recent[int, int] = Recent(50_000)

    def has(self, url: str, zone: Zone | None, depth: int) -> bool:
        """Was it sent at this depth or nearer the start?"""
        known = self._depths.get(hash((url, zone)))
        return known is not None and known <= depth

    def add(self, url: str, zone: Zone | None, depth: int) -> None:
        self._depths.put(hash((url, zone)), depth)

    def clear(self) -> None:
        self._depths.clear()
