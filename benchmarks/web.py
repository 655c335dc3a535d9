"""The pages of a large made-up catalog, beside the same pages of a small one.

python -m benchmarks.web [--services N]
"""

import argparse
import statistics
from dataclasses import replace
from functools import partial
from tempfile import TemporaryDirectory

from fastapi.testclient import TestClient
from sqlalchemy import text

from benchmarks.search import add_services, milliseconds
from wsdlhunter.catalog.database import Catalog
from wsdlhunter.catalog.statements import batches
from wsdlhunter.config import Config
from wsdlhunter.web.access import Access
from wsdlhunter.web.app import create_app

SMALL = 1000
PATHS = ["/", "/providers", "/providers?q=host7", "/services/10", "/api/v1/services?offset=900"]
PATHS += ["/runs", "/runs/1"]
# As if one run had found them all, with three URLs for each service.
REST = [
    "INSERT INTO wh_provider (registry, name) SELECT DISTINCT registry, provider FROM wh_listing",
    "UPDATE wh_service SET root_id = id",
    "INSERT INTO wh_run (job, spider, arguments, started_at, active_at, finished_at, outcome) "
    "SELECT 1, 'site', '{}', last_seen, last_seen, last_seen, 'finished' FROM wh_service LIMIT 1",
    "INSERT INTO wh_url (run_id, key, url, host, kind, state, rank, depth, seed, attempts, lost, "
    "due_at, root_id) SELECT 1, id * 3 + n, wsdl_url, host, 'page', 'done', 0, 1, 0, 1, 0, 0, "
    "iif(n, NULL, id) FROM wh_service, (SELECT 0 AS n UNION SELECT 1 UNION SELECT 2)",
]


def measure(total):
    """For each page, the time of its first request and the median of the next ones."""
    with TemporaryDirectory() as folder:
        config = replace(Config.load(), db=f"{folder}/catalog.db")
        with Catalog.open(config, create=True) as catalog:
            for ids in batches(range(1, total + 1), 5000):
                catalog.write(partial(add_services, ids=ids, total=total))
            catalog.write(lambda connection: [connection.execute(text(sql)) for sql in REST])
        client = TestClient(create_app(config, Access()), "http://127.0.0.1")

        def get(path):
            client.get(path).raise_for_status()

        times = {path: [milliseconds(partial(get, path)) for _ in range(8)] for path in PATHS}
    return {path: (first, statistics.median(rest)) for path, (first, *rest) in times.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--services", type=int, default=210_000)
    total = parser.parse_args().services
    small, large = measure(SMALL), measure(total)
    print(f"{total:,} services, beside {SMALL:,}")
    for path, (first, usual) in large.items():
        ratio = usual / small[path][1]
        print(f"  {path}: {usual:.0f} ms ({ratio:.1f} times); the first request {first:.0f} ms")


if __name__ == "__main__":
    main()
