"""Sets of ids as the bits of an int, so that one operation covers the whole catalog."""

from collections.abc import Container, Iterator, Sequence
from itertools import repeat

_SPARSE = 40  # Setting a bit costs about as much as converting this many flags.
_TO_DIGITS = b"0" + b"1" * 255
_TO_FLAGS = bytes.maketrans(b"01", b"\0\1")


def from_flags(flags: bytes | bytearray) -> int:
    """The set of the positions at which `flags` is not zero."""
    return int(flags[::-1].translate(_TO_DIGITS) or b"0", 2)


def to_flags(bits: int) -> bytes:
    return f"{bits:b}".encode()[::-1].translate(_TO_FLAGS)


def where(codes: bytes | bytearray, wanted: Container[int]) -> int:
    """The set of the positions that hold one of the wanted bytes."""
    return from_flags(codes.translate(bytes(map(wanted.__contains__, range(256)))))


def dealt(numbers: Sequence[int], ways: int) -> list[int]:
    """Put `number // ways` in set `number % ways`."""
    size = max(numbers, default=0) + 1
    if len(numbers) * _SPARSE < size:
        packed = [bytearray(size // ways // 8 + 1) for _ in range(ways)]
        for number in numbers:
            position, way = divmod(number, ways)
            packed[way][position >> 3] |= 1 << (position & 7)
        return [int.from_bytes(each, "little") for each in packed]
    flags = bytearray(size)
    for number in numbers:
        flags[number] = 1
    return [from_flags(flags[way::ways]) for way in range(ways)]


def members(bits: int) -> Iterator[int]:
    flags, position = to_flags(bits), -1
    while (position := flags.find(1, position + 1)) >= 0:
        yield position


class Scores:
    """A whole number for each id. Set `n` holds the ids whose number has bit `n`."""

    def __init__(self) -> None:
        self._sets = [0] * 32

    def add(self, ids: int, points: int) -> None:
        """Binary addition, for all of `ids` at once."""
        carry, place = 0, 0
        while ids and (points or carry):
            old, new = self._sets[place], ids if points & 1 else 0
            either = old ^ new
            self._sets[place], carry = either ^ carry, (old & new) | (either & carry)
            points, place = points >> 1, place + 1

    def ranked(self, ids: int) -> Iterator[tuple[int, int]]:
        """Yield (id, score) for `ids`, highest score first, then lowest id."""
        stack = [(ids, len(self._sets), 0)]
        while stack:
            ids, place, score = stack.pop()
            if ids and place:
                high = ids & self._sets[place - 1]
                stack += [(ids ^ high, place - 1, score * 2), (high, place - 1, score * 2 + 1)]
            elif ids:
                yield from zip(members(ids), repeat(score))
