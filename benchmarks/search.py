"""Search made-up catalogs, beside a LIKE scan for one word, which neither ranks nor counts facets.

python -m benchmarks.search [--services N ...] [--db URL of an empty PostgreSQL database]
"""

import argparse
import random
import statistics
import time
from dataclasses import replace
from functools import partial
from itertools import accumulate, product
from tempfile import TemporaryDirectory

from sqlalchemy import insert, text

from wsdlhunter.catalog import schema, touched
from wsdlhunter.catalog.columns import now
from wsdlhunter.catalog.database import Catalog
from wsdlhunter.catalog.search.query import Filters, facets, search_services
from wsdlhunter.catalog.statements import batches
from wsdlhunter.config import Config

QUERIES = 120
COMMON = ["get", "service", "request", "response", "data", "result", "name", "code", "list", "user"]
SYLLABLES = ["".join(pair) for pair in product("bdfgklmnprtv", "aiou")]
WORDS = COMMON + random.Random(0).sample(list(map("".join, product(SYLLABLES, repeat=3))), 20_000)
ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
SCAN = text(
    "SELECT count(*) FROM services s WHERE s.name LIKE :word OR s.documentation LIKE :word "
    "OR s.id IN (SELECT service_id FROM operations WHERE name LIKE :word)"
)


def words(chance, number):
    return chance.choices(WORDS, cum_weights=ZIPF, k=number)


def camel(chance, number):
    return "".join(map(str.title, words(chance, number)))


def add_services(connection, ids, total):
    """Eight operations and twenty fields each. One service in ten is a copy of another."""
    chance, moment = random.Random(ids[0]), now()
    services, operations, endpoints, listings = [], [], [], []
    for number in ids:
        name, host = camel(chance, 2) + "Service", f"host{chance.randrange(total // 3 + 1)}.example"
        common = {"name": name, "last_seen": moment, "wsdl_url": f"http://{host}/{name}?wsdl"}
        services.append(
            {"id": number, "location": number, "kind": "service", "host": host, "complete": True}
            | {"stack": chance.choice(["ASMX", "WCF", "Axis"]), "first_seen": moment, **common}
            | {"fields": " ".join(camel(chance, 2) for _ in range(20))}
            | {"documentation": " ".join(words(chance, 20))}
            | {"copy_key": number - (number % 10 == 0)}
        )
        operations += [
            {"service_id": number, "position": position, "name": "Get" + camel(chance, 2)}
            for position in range(8)
        ]
        endpoints.append(
            {"service_id": number, "position": 0, "protocol": f"soap1{number % 2 + 1}"}
        )
        listings.append(
            {"registry": "r", "key": number, "url": host, "service_id": number, **common}
            | {"provider": host, "country": f"Country {chance.randrange(30)}", "facts": {}}
            | {"tags": words(chance, 2), "run_id": 1, "seed": 0}
        )
    tables = schema.service, schema.operation, schema.endpoint, schema.listing
    for table, rows in zip(tables, (services, operations, endpoints, listings), strict=True):
        connection.execute(insert(table), rows)


def queries():
    """Words are drawn as often as the catalog uses them, so common ones are frequent."""
    chance = random.Random(1)
    for number in range(QUERIES):
        some = words(chance, 3)
        shape = ["{0}", "{0} {1}", "{0} {1} {2}", '"{0} {1}"', "{0} -{1}", "{0} {1}"][number % 6]
        filters = [Filters(), Filters(country="Country 1"), Filters(stack="WCF", has_wsdl=True)]
        yield shape.format(*some) if number % 30 else "", chance.choice(filters)


def page(catalog, query, filters):
    """What the server does for one page of results."""
    with catalog.reading() as connection:
        search_services(connection, query, filters)
        facets(connection, query, filters)


def milliseconds(work):
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def measure(catalog, total):
    def touch(ids):
        catalog.write(partial(touched.services, ids=ids))

    writing = indexing = 0
    for ids in batches(range(1, total + 1)):
        writing += milliseconds(partial(catalog.write, partial(add_services, ids=ids, total=total)))
        indexing += milliseconds(partial(touch, ids))
    catalog.write(lambda connection: connection.exec_driver_sql("ANALYZE"))
    print(f"{total:,} services, indexed in {indexing / total:.2f} ms each", end="")
    print(f" ({indexing / writing:.1f} times the cost of making and storing their rows)")
    print(
        f"  first search of a process: {milliseconds(partial(page, catalog, '', Filters())):.0f} ms"
    )
    with catalog.reading() as connection:
        scan = statistics.median(
            milliseconds(partial(connection.scalar, SCAN, {"word": f"%{word}%"}))
            for word in WORDS[100:103]
        )
    for label, busy in (("catalog at rest", False), ("a new service before each search", True)):
        catalog.engine = catalog.engine.execution_options()  # So nothing is remembered yet.
        page(catalog, "", Filters())
        times = []
        for query, filters in queries():
            if busy:
                total += 1
                catalog.write(partial(add_services, ids=[total], total=total))
                touch([total])
            times.append(milliseconds(partial(page, catalog, query, filters)))
        slow = statistics.quantiles(times, n=20)[-1]
        print(
            f"  {label}: median {statistics.median(times):.0f} ms, 95th percentile {slow:.0f} ms "
            f"({slow / scan:.2f} times the scan's {scan:.0f} ms)"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--services", type=int, nargs="+", default=[21_000, 210_000])
    parser.add_argument("--db")
    options = parser.parse_args()
    if options.db and len(options.services) > 1:
        parser.error("--db takes one size: give it with --services.")
    for total in options.services:
        with TemporaryDirectory() as folder:
            config = replace(Config.load(), db=options.db or f"{folder}/catalog.db")
            with Catalog.open(config, create=True) as catalog:
                if catalog.read(lambda c: c.scalar(text("SELECT count(*) FROM services"))):
                    parser.error("--db must name an empty database.")
                measure(catalog, total)


if __name__ == "__main__":
    main()
