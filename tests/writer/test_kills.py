"""Workers die with a lease in hand. Only a URL that kills them is set aside."""

import pytest

from tests.support.documents import wsdl
from tests.support.visits import job_of, rounds
from wsdlhunter.writer.assembly import Assembler
from wsdlhunter.writer.worker import Worker

pytestmark = pytest.mark.slow

PAGES = [f"/{number}" for number in range(150)]
SITE = {"/": PAGES} | {page: [] for page in PAGES}


def live(hunter, dies):
    """Work until `dies` says so of a lease. Give the sizes of the leases, or None after a death."""
    worker, sizes = Worker(job_of(hunter)), []
    try:
        for tasks in filter(None, rounds(worker, SITE)):
            if dies([task.url.removeprefix("http://r.test") for task in tasks]):
                hunter.rows("UPDATE wh_worker SET beat = 0")
                hunter.rows("UPDATE wh_host SET holder = NULL, open = true")
                return None
            sizes.append(len(tasks))
        worker.close(True, None)
        return sizes
    finally:
        worker.disconnect()


def set_aside(hunter):
    return hunter.column("SELECT url FROM urls WHERE reason = 'crash' ORDER BY url")


def test_kills_from_outside_cost_no_url_and_no_speed(hunter):
    for _ in range(25):
        live(hunter, lambda paths: paths != ["/"])

    sizes = live(hunter, lambda paths: False)

    assert (sum(sizes), set_aside(hunter)) == (150, [])
    assert len(sizes) < 10


@pytest.mark.parametrize("killers", [["/7"], ["/3", "/90"]])
def test_url_that_kills_is_found_after_all_the_rest_is_done(hunter_on_each_database, killers):
    hunter, deaths = hunter_on_each_database, 0
    while live(hunter, lambda paths: set(paths) & set(killers)) is None:
        deaths += 1

    assert set_aside(hunter) == [f"http://r.test{each}" for each in killers]
    assert hunter.column("SELECT count(*) FROM urls WHERE state = 'done'") == [151 - len(killers)]
    assert deaths <= 5 * len(killers)


class Killed(BaseException):
    pass


@pytest.mark.parametrize("fatal_step", ["download", "reading"])
def test_wsdl_that_is_being_read_shares_no_blame(hunter_on_each_database, monkeypatch, fatal_step):
    hunter, assemble = hunter_on_each_database, Assembler.assemble
    site = {"/": ["First.wsdl", "more"], "/more": ["Poison.wsdl", "Third.wsdl"]}
    site |= {f"/{name}.wsdl": wsdl(name) for name in ("First", "Poison", "Third")}

    def download_kills():
        leased = hunter.column("SELECT url FROM urls WHERE state = 'processing'")
        return fatal_step == "download" and any("Poison" in each for each in leased)

    def read(self, connection, row, known):
        if download_kills() or "Poison" in row.url:  # Downloads go on while roots are read.
            raise Killed
        return assemble(self, connection, row, known)

    monkeypatch.setattr(Assembler, "assemble", read)
    for _ in range(6):
        worker = Worker(job_of(hunter))
        try:
            for _ in rounds(worker, site):
                if download_kills():
                    raise Killed
            worker.close(True, None)
        except Killed:
            hunter.rows("UPDATE wh_worker SET beat = 0")
        worker.disconnect()

    assert set_aside(hunter) == ["http://r.test/Poison.wsdl"]
    assert sorted(hunter.column("SELECT name FROM services")) == ["First", "Third"]
