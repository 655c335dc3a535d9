"""What a directory costs without a profile, beside the least that any profile could ask for."""

from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.directories import LAYOUTS
from tests.support.hunter import Hunter
from tests.support.web import Web

SERVICES = 200


def main():
    for layout in LAYOUTS:
        with Web() as web, TemporaryDirectory() as folder, Hunter(Path(folder)) as hunter:
            directory = layout(web, SERVICES)
            hunter.crawl("seekda-like", url=web.url + directory.start)
            found, asked, least = directory.found(hunter), len(web.seen), len(directory.needed)
            right = sum(found.get(url) == each for url, each in directory.expected.items())
            print(
                f"{layout.__name__}: {right} of {SERVICES} listings right, {len(found)} stored; "
                f"{asked} requests for {least} needed ({asked / least:.2f}), of {len(web.routes)}"
            )


if __name__ == "__main__":
    main()
