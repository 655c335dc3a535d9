"""Read WARC files, and replay them with real pywb on loopback."""

import socket
import subprocess
from contextlib import contextmanager, suppress

from warcio.archiveiterator import ArchiveIterator

from tests.support.hunter import PROJECT, wait_until
from tests.support.needs import need


def warc_records(folder):
    """Every record, with its `body` and `url`. A wrong digest raises."""
    records = []
    for path in sorted(folder.glob("*.warc.gz")):
        with path.open("rb") as file:
            for record in ArchiveIterator(file, check_digests="raise"):
                record.body = record.raw_stream.read()
                record.url, record.file = record.rec_headers["WARC-Target-URI"], path
                records.append(record)
    return records


def warc_responses(folder):
    return {each.url: each for each in warc_records(folder) if each.rec_type == "response"}


@contextmanager
def pywb(hunter, warcs):
    """Gives the value for `archive`."""
    tools = PROJECT / ".venv-pywb" / "bin"
    need((tools / "wayback").exists(), "pywb (make .venv-pywb/installed)")
    home = hunter.folder / "pywb"
    archive = home / "collections" / "web" / "archive"
    archive.mkdir(parents=True)
    archive.with_name("indexes").mkdir()
    (home / "config.yaml").write_text("framed_replay: false\nredirect_to_exact: true\n")
    subprocess.run([tools / "wb-manager", "add", "web", *warcs], cwd=home, check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    job = hunter.spawn(tools / "wayback", "-b", "127.0.0.1", "-p", port, cwd=home)

    def is_up():
        assert job.process.poll() is None, job.log
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    try:
        wait_until(is_up)
        yield f"http://127.0.0.1:{port}/web"
    finally:
        job.kill()
