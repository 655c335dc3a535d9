"""Content models in a normal form, so that two spellings of one model come out equal."""

from collections.abc import Iterable

from wsdlhunter.wsdl.fields import Field, Group
from wsdlhunter.wsdl.repair import Element

_MAX_DIGITS = 18


def occurs(node: Element) -> tuple[int, int | None]:
    """Read minOccurs and maxOccurs. Drafts wrote `*` for unbounded, and any non-number counts."""
    low, high = node.get("minOccurs"), node.get("maxOccurs")
    return (
        1 if low is None else 0 if low == "0" else _number(low) or 0,
        1 if high is None else _number(high),
    )


def _number(text: str) -> int | None:
    text = text.strip()
    return int(text) if text.isdecimal() and len(text) <= _MAX_DIGITS else None


def weight(particle: Field | Group) -> int:
    return 1 + (particle.size if isinstance(particle, Group) else len(particle.substitutes))


def make_group(
    compositor: str, members: Iterable[Field | Group | None], low: int = 1, high: int | None = 1
) -> Group | None:
    """Join particles, dissolving the groups among them that make no difference on the wire."""
    particles: list[Field | Group] = []
    for member in members:
        if member is None or member.max_occurs == 0:
            continue
        if (
            isinstance(member, Group)
            and member.min_occurs == member.max_occurs == 1
            and (member.compositor == compositor or len(member.particles) == 1)
        ):
            particles += member.particles
        else:
            particles.append(member)
    if not particles or high == 0:
        return None
    if len(particles) == 1:
        compositor = "sequence"
        if isinstance(only := particles[0], Group):
            if low == high == 1:
                return only
            if only.min_occurs == only.max_occurs == 1:
                return only._replace(min_occurs=low, max_occurs=high)
    size, depth = 0, 0
    for particle in particles:
        size += weight(particle)
        if isinstance(particle, Group):
            depth = max(depth, particle.depth)
    return Group(compositor, tuple(particles), low, high, size, depth + 1)
