"""Both reports and the Inventory page of a large catalog, which is imported from generated WSDLs.

python -m benchmarks.report [--services N] [--db PATH]

--db keeps the catalog, so that the next run need not make it again.
"""

import argparse
import os
import random
import statistics
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi.testclient import TestClient

from benchmarks._measure import BIN, measure
from benchmarks.search import camel, milliseconds, words
from tests.support.documents import wsdl
from tests.support.logs import logged
from wsdlhunter.config import Config
from wsdlhunter.web.access import Access
from wsdlhunter.web.app import create_app, warm

ENVIRONMENTS = ("dev", "test", "prod")
OPERATIONS, CALLERS = 8, 3
# Each is asked for once, with another number, since the server keeps the counts for a filter.
PAGES = ["/search?page={}", "/search?q=prod{}", "/search?state=complete&host=prod{}.example"]
PAGES += [
    "/inventory?page={}",
    "/inventory?q=prod{}",
    "/inventory?state=complete&host=prod{}.example",
]
PAGES += [
    "/inventory?state=complete&page={}",
    "/inventory?drifted=true&page={}",
    "/inventory/families?page={}",
]
PAGES += ["/inventory/usages?page={}", "/inventory/gaps"]


def make_catalog(folder: Path, total: int, env: dict[str, str]) -> None:
    """Families of three, a fifth of them drifted. A log has callers for each one in production."""
    chance = random.Random(1)
    (wsdls := folder / "wsdls").mkdir()
    with (folder / "access.log").open("w") as log:
        for number in range(total):
            family, place = divmod(number, len(ENVIRONMENTS))
            if place == 0:
                name = f"{camel(chance, 2)}{family}"
                operations = [f"Get{camel(chance, 2)}{n}" for n in range(OPERATIONS)]
                prose = " ".join(words(chance, 12))
            offered = [*operations[1:], "Extra"] if family % 5 == place == 0 else operations
            host = f"{ENVIRONMENTS[place]}{family % 90}.example"
            text = wsdl(name, offered, address=f"http://{host}/{name}.asmx")
            text = text.replace("<input m", f"<documentation>{prose}</documentation><input m")
            (wsdls / f"{number}.wsdl").write_text(text)
            for caller in range(CALLERS if host.startswith("prod") else 0):
                log.write(logged(f"/{name}.asmx", host=f"{host}:80", client=f"10.1.1.{caller}"))
    measure([BIN / "wsdlhunter", "import", wsdls], env)
    # The fence keeps it from asking any of these hosts.
    measure([BIN / "scrapy", "crawl", "site", "-LERROR", f"-aseeds={folder}/access.log"], env)


def time_pages(database: Path) -> None:
    app = create_app(Config(db=str(database)), Access())
    warm(app.state.server.catalogs)
    client = TestClient(app, "http://127.0.0.1")

    def get(path: str) -> None:
        client.get(path).raise_for_status()

    # In turns, so that a busy machine slows them all alike.
    rounds = [[milliseconds(partial(get, each.format(n))) for each in PAGES] for n in range(1, 22)]
    for path, times in zip(PAGES, zip(*rounds, strict=True), strict=True):
        print(f"{path.format('N')}: median {statistics.median(times):.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--services", type=int, default=20_000)
    parser.add_argument("--db", type=Path)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        database = (options.db or Path(folder, "catalog.db")).resolve()
        env = {"WSDLHUNTER_DB": str(database), "WSDLHUNTER_FILES": ""}
        if not database.exists():
            make_catalog(Path(folder), options.services, env)
        time_pages(database)
        for file in (Path(folder, "inventory.xlsx"), Path(folder, "inventory.html")):
            before = sum(os.times()[2:4])
            usage = measure([BIN / "wsdlhunter", "report", file], env)
            cpu = sum(os.times()[2:4]) - before
            print(
                f"{file.name}: {usage.seconds:.0f} s, {cpu:.0f} s of CPU, "
                f"{usage.peak_mb:.0f} MB of memory, a file of {file.stat().st_size / 1e6:.0f} MB"
            )


if __name__ == "__main__":
    main()
