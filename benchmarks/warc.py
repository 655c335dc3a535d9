"""Scanning WARC files beside warcio's bare iteration, and the memory that an import needs."""

import argparse
import gzip
import os
import random
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from warcio.archiveiterator import ArchiveIterator
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from tests.support.documents import wsdl
from wsdlhunter.config import Config
from wsdlhunter.ingest.warc.scan import scan

Answers = Iterator[tuple[str, dict[str, str], bytes]]


def answers(count: int) -> Answers:
    """A general crawl: pages, a quarter of them compressed, images, redirects and 1% WSDLs."""
    chance = random.Random(1)
    words = [chance.randbytes(4).hex() for _ in range(2000)]
    for number in range(count):
        if number % 100 == 0:
            yield "200 OK", {"Content-Type": "text/xml"}, wsdl(f"Service{number}").encode()
        elif number % 10 == 1:
            yield "301 Moved", {"Location": f"/{number + 1}"}, b""
        elif number % 10 == 2:
            yield "200 OK", {"Content-Type": "image/jpeg"}, chance.randbytes(20_000)
        else:
            text = " ".join(chance.choices(words, k=chance.randrange(200, 4000)))
            page = f"<!DOCTYPE html><html><body><p>{text}</p></body></html>".encode()
            if number % 4:
                yield "200 OK", {"Content-Type": "text/html"}, page
            else:
                yield "200 OK", {"Content-Encoding": "gzip"}, gzip.compress(page, 1)


def redirects(count: int) -> Answers:
    """The worst case: records that are all header, and must all be kept."""
    return (("301 Moved", {"Location": f"/{number + 1}"}, b"") for number in range(count))


def write(path: Path, responses: Answers) -> Path:
    with path.open("wb") as file:
        writer = WARCWriter(file, gzip=path.suffix == ".gz")
        for number, (status, fields, body) in enumerate(responses):
            url = f"http://site{number % 50}.example/{number}"
            sent = StatusAndHeaders(f"GET /{number} HTTP/1.1", [], is_http_request=True)
            writer.write_record(writer.create_warc_record(url, "request", http_headers=sent))
            headers = StatusAndHeaders(status, list(fields.items()), "HTTP/1.1")
            record = writer.create_warc_record(
                url, "response", BytesIO(body), len(body), http_headers=headers
            )
            writer.write_record(record)
    return path


def bare(path: Path) -> None:
    with path.open("rb") as file:
        deque(ArchiveIterator(file), 0)


def ours(path: Path) -> None:
    deque(scan(path, Config()), 0)


def cpu_seconds(work: Callable[[Path], None], path: Path) -> float:
    times = []
    for _ in range(3):
        started = time.process_time()
        work(path)
        times.append(time.process_time() - started)
    return min(times)


def peak_memory(path: Path) -> int:
    """Of the whole command, which reads a single file in one process."""
    command = [sys.executable, "-m", "wsdlhunter", "import", str(path), "--db", f"{path}.db"]
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    child = os.posix_spawn(sys.executable, command, os.environ, file_actions=quiet)
    _, status, usage = os.wait4(child, 0)
    if status:
        sys.exit(f"The import of {path} failed.")
    return usage.ru_maxrss


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--responses", type=int, default=20_000)
    count = parser.parse_args().responses
    with TemporaryDirectory() as name:
        folder = Path(name)
        files = {"large.warc.gz": answers, "large.warc": answers, "redirects.warc.gz": redirects}
        for file, responses in files.items():
            path = write(folder / file, responses(count))
            ratio = cpu_seconds(bare, path) / cpu_seconds(ours, path)
            size = path.stat().st_size / 1e6
            print(f"{file}, {size:.0f} MB: {ratio:.2f} times warcio's speed (goal: 0.5)")
        small = write(folder / "small.warc.gz", answers(count // 10))
        growth = peak_memory(folder / "large.warc.gz") / peak_memory(small)
        print(f"Ten times the records: {growth:.2f} times the peak memory")


if __name__ == "__main__":
    main()
