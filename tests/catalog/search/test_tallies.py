"""The short cuts of counting facets give what plain counting gives."""

import random
from collections import Counter

import pytest

from wsdlhunter.catalog.search import tallies
from wsdlhunter.catalog.search.entries import NEXT_VALUE

MAKERS = {
    "few": lambda chance: chance.choice(["", "a", "b"]),
    "even": lambda chance: f"v{chance.randrange(200)}",
    "skewed": lambda chance: f"v{int(chance.paretovariate(0.4))}",
    "several": lambda chance: NEXT_VALUE.join(
        {f"v{int(chance.paretovariate(0.4))}" for _ in range(chance.randrange(4))}
    ),
}


def plainly(cells, keys, ids):
    pairs = {(keys[each], value) for each in ids for value in cells[each].split(NEXT_VALUE)}
    counts = Counter(value for _, value in pairs if value)
    return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[: tallies.SHOWN]


@pytest.mark.parametrize("seed", range(3))
def test_counts_are_exact_while_services_come_and_change(seed):
    chance, keys, columns = random.Random(seed), [0], {name: [""] for name in MAKERS}
    counter = tallies.Tallies(columns, keys)

    for step, more in enumerate([1, 900, 0, 1, 30, 5, 200, 0, 20]):
        changed = [*chance.choices(range(1, len(keys) + more), k=8)]
        changed += range(len(keys), len(keys) + more)
        keys += [0] * more
        for cells in columns.values():
            cells += [""] * more
        for each in changed:
            keys[each] = chance.choice([each, each, -chance.randrange(1, 120)])
            for name, make in MAKERS.items():
                # A rare value suddenly spreads.
                columns[name][each] = f"v{60 + step}" if more < 50 else make(chance)
        counter.outdate(changed)
        copied = sum(1 << each for each, key in enumerate(keys) if key < 0)
        for share in (0.01, 0.1, 0.5, 1):
            ids = [each for each in range(1, len(keys)) if chance.random() < share]

            found = counter.commonest(sum(1 << each for each in ids), copied)

            assert found == {name: plainly(cells, keys, ids) for name, cells in columns.items()}
