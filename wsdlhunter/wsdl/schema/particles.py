"""Content models in a normal form, so that two spellings of one model come out equal."""

from collections.abc import Iterable
from dataclasses import replace

from wsdlhunter.wsdl.schema.fields import Field, Group

_MAX_DIGITS = 18


def number(text: str) -> int | None:
    """Read minOccurs or maxOccurs. Drafts wrote `*` for unbounded, and any non-number counts."""
    text = text.strip()
    return int(text) if text.isdecimal() and len(text) <= _MAX_DIGITS else None


def make_group(
    compositor: str, members: Iterable[Field | Group | None], low: int, high: int | None
) -> Group | None:
    """Join particles, dissolving the groups among them that make no difference on the wire."""
    particles: list[Field | Group] = []
    inner = depth = 0
    for member in members:
        if member is None or member.max_occurs == 0:
            continue
        if isinstance(member, Field):
            particles.append(member)
            if member.substitutes:
                inner += len(member.substitutes)
        elif member.min_occurs == member.max_occurs == 1 and (
            member.compositor == compositor or len(member.particles) == 1
        ):
            particles += member.particles
            inner += member.size - len(member.particles)
            depth = max(depth, member.depth - 1)
        else:
            particles.append(member)
            inner += member.size
            depth = max(depth, member.depth)
    if not particles or high == 0:
        return None
    if len(particles) == 1:
        compositor = "sequence"
        if isinstance(only := particles[0], Group):
            if low == high == 1:
                return only
            if only.min_occurs == only.max_occurs == 1:
                return replace(only, min_occurs=low, max_occurs=high)
    return Group(compositor, tuple(particles), low, high, len(particles) + inner, depth + 1)
