"""Search made-up catalogs through the server, beside a LIKE scan, which does not even rank.

python -m benchmarks.search [--services N ...] [--db PATH or URL]

--db keeps the catalog, so that the next run need not make it again.
"""

import argparse
import random
import statistics
import subprocess
import sys
import time
from dataclasses import replace
from functools import partial
from itertools import accumulate, product
from tempfile import TemporaryDirectory

from fastapi.testclient import TestClient
from sqlalchemy import insert, text

from benchmarks._measure import BIN
from wsdlhunter.catalog import reindex, schema
from wsdlhunter.catalog.columns import now
from wsdlhunter.catalog.database import Catalog
from wsdlhunter.catalog.statements import batches
from wsdlhunter.config import Config
from wsdlhunter.web.access import Access
from wsdlhunter.web.app import create_app, warm

ROUTES = {"API": "/api/v1/search", "page with facets": "/search"}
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


def add(catalog, ids, total):
    catalog.write(lambda c: (add_services(c, ids, total), reindex.services(c, ids)))


def count(catalog, where="true"):
    return catalog.read(lambda c: c.scalar(text(f"SELECT count(*) FROM wh_service WHERE {where}")))


def queries():
    """Words are drawn as often as the catalog uses them, so common ones are frequent."""
    chance = random.Random(1)
    for number in range(QUERIES):
        some = words(chance, 3)
        shape = ["{0}", "{0} {1}", "{0} {1} {2}", '"{0} {1}"', "{0} -{1}", "{0} {1}"][number % 6]
        filters = [{}, {"country": "Country 1"}, {"stack": "WCF", "has_wsdl": "true"}]
        yield {"q": shape.format(*some) if number % 30 else "", **chance.choice(filters)}


def milliseconds(work):
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def requests(catalog, route, busy):
    """A new server's time and CPU time for each query, from request to last byte."""
    app, times, total = create_app(catalog.config, Access()), [], count(catalog)

    async def timed(scope, receive, send):
        if scope["type"] == "http":
            start, cpu = time.perf_counter(), time.process_time()
            await app(scope, receive, send)
            times.append(((time.perf_counter() - start) * 1000, (time.process_time() - cpu) * 1000))
        else:
            await app(scope, receive, send)

    warm(app.state.server.catalogs)  # As it does in the background when it starts.
    with TestClient(timed, "http://127.0.0.1") as client:
        for number, parameters in enumerate(queries(), total + 1):
            if busy:
                add(catalog, [number], total)
            client.get(route, params=parameters).raise_for_status()
    return times


def measure(catalog, total):
    if missing := range(count(catalog) + 1, total + 1):
        spent = sum(milliseconds(partial(add, catalog, ids, total)) for ids in batches(missing))
        print(f"Made, stored and indexed in {spent / len(missing):.2f} ms a service")
        if not catalog.path:  # As autovacuum soon would.
            catalog.write(lambda connection: connection.exec_driver_sql("ANALYZE"))
    with catalog.reading() as connection:
        scan = statistics.median(
            milliseconds(partial(connection.scalar, SCAN, {"word": f"%{word}%"}))
            for word in WORDS[100:103]
        )
    print(f"{count(catalog):,} services; the scan takes {scan:.0f} ms")
    command = [BIN / "wsdlhunter", "search", WORDS[100], "--db", catalog.config.db]
    spent = milliseconds(partial(subprocess.run, command, check=True, capture_output=True))
    print(f"  the command, with Python's start: {spent:.0f} ms")
    for (name, route), busy in product(ROUTES.items(), (False, True)):
        times, cpu = zip(*requests(catalog, route, busy), strict=True)
        slow, slow_cpu = (statistics.quantiles(each, n=20)[-1] for each in (times, cpu))
        print(
            f"  {name}, {'a commit before each request' if busy else 'at rest'}: "
            f"median {statistics.median(times):.0f} ms, 95th percentile {slow:.0f} ms "
            f"({slow / scan:.2f} times the scan; CPU {slow_cpu:.0f} ms), "
            f"slowest {max(times):.0f} ms"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--services", type=int, nargs="+", default=[21_000, 210_000])
    parser.add_argument("--db")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        config = replace(Config.load(), db=options.db or f"{folder}/catalog.db")
        with Catalog.open(config, create=True) as catalog:
            if count(catalog, "location <> id"):
                sys.exit("--db must name an empty database, or one that this benchmark filled.")
            for total in sorted(options.services):
                measure(catalog, total)


if __name__ == "__main__":
    main()
