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
PROVIDERS = text(
    "INSERT INTO wh_provider (registry, name) SELECT DISTINCT registry, provider FROM wh_listing"
)


def measure(total):
    """For each page, the time of its first request and the median of the next ones."""
    with TemporaryDirectory() as folder:
        config = replace(Config.load(), db=f"{folder}/catalog.db")
        with Catalog.open(config, create=True) as catalog:
            for ids in batches(range(1, total + 1), 5000):
                catalog.write(partial(add_services, ids=ids, total=total))
            catalog.write(lambda connection: connection.execute(PROVIDERS))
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
