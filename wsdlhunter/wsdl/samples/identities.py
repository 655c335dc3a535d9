"""Make a sample's values agree with one another: IDs, `unique`, `key` and `keyref`."""

from collections.abc import Iterable, Iterator
from itertools import islice, product

from wsdlhunter.wsdl.samples.tree import Node
from wsdlhunter.wsdl.schema.identities import Identity, Path

Row = list[Node]
"""The fields of one node that a constraint selects."""

_MAX_WORK = 200_000


def reconcile(root: Node) -> None:
    """Change values where they clash. What cannot be put right is left out, or marked a flaw."""
    nodes = list(root.walk())
    work = iter(range(_MAX_WORK))
    ids = [[node] for node in nodes if node.builtin == "ID"]
    _make_distinct(ids, work)
    scopes = [(node, each) for node in reversed(nodes) for each in node.constraints]
    for node, identity in scopes:
        if not identity.refers:
            _make_distinct(_rows(node, identity, work), work)
    _refer([[node] for node in nodes if node.builtin in ("IDREF", "IDREFS")], ids)
    for node, identity in scopes:
        if key := identity.refers:
            holders = (each for each in node.walk() if key in each.constraints)
            keys = [row for each in holders for row in _rows(each, key, work)]
            _refer(_rows(node, identity, work), keys)
    _prune(root)


def _prune(node: Node) -> bool:
    """Drop the optional nodes that hold a flaw, and say whether one remains."""
    flawed = bool(node.flaw)
    for nodes in (node.attributes, node.children):
        verdicts = [(each, _prune(each)) for each in nodes]
        nodes[:] = [each for each, bad in verdicts if not (bad and each.optional)]
        flawed |= any(bad and not each.optional for each, bad in verdicts)
    return flawed


def _rows(scope: Node, identity: Identity, work: Iterator[int]) -> list[Row]:
    rows = []
    for node in _select(scope, identity.selector, work):
        found = [_select(node, paths, work) for paths in identity.fields]
        if all(len(each) == 1 for each in found):
            rows.append([each[0] for each in found])
        elif identity.kind == "key" or any(len(each) > 1 for each in found):
            node.flaw = f"it must have exactly one of each field of a {identity.kind}"
    return rows


def _select(start: Node, paths: Iterable[Path], work: Iterator[int]) -> list[Node]:
    found: dict[Node, None] = {}
    for path in paths:
        nodes = [start]
        for step in path:
            reached = (each for node in nodes for each in _step(node, step))
            nodes = [each for each, _ in zip(reached, work, strict=False)]
        found |= dict.fromkeys(nodes)
    return list(found)


def _step(node: Node, step: str) -> Iterator[Node]:
    if step == "//":
        yield from node.walk()
        return
    test = step.removeprefix("@")
    for each in node.children if test == step else node.attributes:
        if each.name and test in ("*", str(each.name), f"{{{each.name.namespace}}}*"):
            yield each


def _value(node: Node, text: str) -> object:
    return node.values.value(text) if node.values else text


def _make_distinct(rows: list[Row], work: Iterator[int]) -> None:
    taken: set[tuple[object, ...]] = set()
    # Rows of the same types go on through their combinations where the last one stopped.
    supplies: dict[tuple[object, ...], Iterator[tuple[str, ...]]] = {}
    for row in sorted(rows, key=lambda row: any(node.values for node in row)):  # Fixed ones first.
        texts: tuple[str, ...] | None = tuple(node.text for node in row)
        kinds = tuple(node.values or node.text for node in row)
        while texts is not None and tuple(map(_value, row, texts)) in taken:
            if kinds not in supplies:
                supplies[kinds] = _combinations(row, len(rows))
            texts = next(supplies[kinds], None) if next(work, None) is not None else None
        if texts is None:
            row[0].flaw = "no value was found that differs from the others, as it must"
            continue
        taken.add(tuple(map(_value, row, texts)))
        for node, text in zip(row, texts, strict=True):
            node.text = text


def _combinations(row: Row, most: int) -> Iterator[tuple[str, ...]]:
    # Every field varies at first, since one of them may be under a second constraint.
    options = [list(islice(node.values or [node.text], most + 1)) or [node.text] for node in row]
    yield from zip(*options, strict=False)
    yield from product(*options)


def _refer(rows: list[Row], keys: list[Row]) -> None:
    """Each row takes a key's values, a different key's if there are enough."""
    for number, row in enumerate(rows):
        first = number % max(len(keys), 1)
        for key in islice(keys[first:] + keys[:first], 20):
            pairs = list(zip(row, key, strict=False))
            if all(_may_hold(node, target.text) for node, target in pairs):
                for node, target in pairs:
                    node.text = target.text
                break
        else:
            row[0].flaw = "it must refer to something else in the message, and nothing fits"


def _may_hold(node: Node, text: str) -> bool:
    return node.values.accepts(text) if node.values else node.text == text
