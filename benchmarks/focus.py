"""Requests needed to find 90% of a site's WSDLs, beside plain breadth-first order."""

import math
import random
import sys
import tempfile
from collections import deque
from pathlib import Path

from tests.support.documents import wsdl
from tests.support.hunter import Hunter, wait_until
from tests.support.web import Reply, Web, xml

PAGES, WSDLS, HUBS, FANOUT = 10_000, 100, 5, 10
TOPICS = ("products", "company", "stories", "regions", "people", "offers", "support", "reports")
HINTS = ("Developers", "Integration guide", "Partner API", "Technical documentation")
# Words that promise services, on pages that have none.
DECOYS = ("Customer service", "Our services", "Become a partner", "Product documentation")


def generate(pages: int, hints: bool, seed: int = 1) -> dict[str, list[tuple[str, str]]]:
    """Each path's links and their texts. A tree with cross links, and WSDLs behind a few leaves.

    With hints, only the last two links on the way to a developer page say so, and one link in
    fifty elsewhere sounds as good.
    """
    chance = random.Random(seed)
    paths = ["/", *(f"/{chance.choice(TOPICS)}/{n}" for n in range(1, pages))]
    texts = [chance.choice(DECOYS if hints and n % 50 == 7 else TOPICS) for n in range(pages)]
    hubs = random.Random(seed).sample(range(pages // FANOUT, pages), HUBS)
    for hub in hubs if hints else ():
        texts[hub], texts[(hub - 1) // FANOUT] = "Web services", chance.choice(HINTS)
    site = {}
    for n, path in enumerate(paths):
        children = range(n * FANOUT + 1, min(pages, (n + 1) * FANOUT + 1))
        related = (chance.randrange(max(1, n)) for _ in range(3))
        site[path] = [(paths[each], texts[each]) for each in (*children, *related)]
    for n in range(WSDLS):
        site[paths[hubs[n % HUBS]]].append((f"/s/{n}?wsdl", f"S{n}"))
    return site


def breadth_first(site: dict[str, list[tuple[str, str]]]) -> list[str]:
    order, queue, seen = [], deque(["/"]), {"/"}
    while queue:
        order.append(path := queue.popleft())
        new = [href for href, _ in site.get(path, ()) if href not in seen]
        seen.update(new)
        queue.extend(dict.fromkeys(new))
    return order


def requests_needed(order: list[str]) -> int | None:
    found = [count for count, path in enumerate(order, 1) if path.endswith("?wsdl")]
    goal = math.ceil(0.9 * WSDLS)
    return found[goal - 1] if len(found) >= goal else None


def crawl(site: dict[str, list[tuple[str, str]]]) -> int:
    """A real crawl at full pace, counted by the server and stopped at the goal."""

    def answer(handler):
        if handler.path.endswith("?wsdl"):
            return xml(wsdl("S" + handler.path[3:-5]))
        if handler.path not in site:
            return Reply(status=404)
        return "".join(f'<a href="{href}">{text}</a> ' for href, text in site[handler.path])

    with Web() as web, tempfile.TemporaryDirectory() as folder, Hunter(Path(folder)) as hunter:
        web.fallback = answer
        job = hunter.start("site", url=web.url)
        wait_until(lambda: job.process.poll() is not None or requests_needed(web.targets), 900)
        return requests_needed(web.targets) or sys.exit(f"The crawl fell short:\n{job.log}")


def main(pages: int = PAGES) -> None:
    for hints in (True, False):
        site = generate(pages, hints)
        ours, theirs = crawl(site), requests_needed(breadth_first(site))
        print(
            f"{pages:,} pages {'with' if hints else 'without'} hints: {ours:,} requests, "
            f"breadth first {theirs:,}; ratio {ours / theirs:.2f}"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
