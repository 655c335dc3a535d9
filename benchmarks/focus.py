"""Requests needed to find 90% of a site's WSDLs, beside plain breadth-first order."""

import sys
import tempfile
from pathlib import Path

from tests.support import shaped_sites as sites
from tests.support.hunter import Hunter, wait_until
from tests.support.web import Web

SHAPES = ("ids", "slugs", "queries", "hubs", "levels", "places", "hinted", "scattered", "shallow")


def crawl(site: sites.Site, pace: str) -> int:
    """A real crawl, counted by the server and stopped at the goal."""
    with Web() as web, tempfile.TemporaryDirectory() as folder, Hunter(Path(folder)) as hunter:
        sites.serve(web, site)
        options = {"delay": 0.001} if pace == "polite" else {}
        job = hunter.start("site", url=web.url, **options)

        def needed():
            return sites.requests_needed(site, web.targets)

        wait_until(lambda: job.process.poll() is not None or needed(), 1800)
        return needed() or sys.exit(f"The crawl fell short:\n{job.log}")


def main(pages: str = "10000", pace: str = "full", seed: str = "1", *shapes: str) -> None:
    """`polite` sends one request at a time, as a polite crawl does, but without its pauses."""
    for shape in shapes or SHAPES:
        site = getattr(sites, shape)(int(pages), int(seed))
        ours, theirs = crawl(site, pace), sites.requests_needed(site, sites.breadth_first(site))
        print(
            f"{shape}, {len(site):,} pages: {ours:,} requests, breadth first {theirs:,}; "
            f"ratio {ours / theirs:.2f}",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
