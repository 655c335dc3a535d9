"""Roots are recorded a slice at a time, between the calls of a parent that never rests."""

from itertools import pairwise

import pytest

from tests.support.documents import schema, wsdl
from tests.support.visits import job_of, visit
from wsdlhunter.items import HostTurn
from wsdlhunter.jobs import Delivery
from wsdlhunter.writer.worker import Worker


def services_by_round(hunter, site):
    worker, visits, turns, counts = Worker(job_of(hunter)), [], {}, []
    while not (receipt := worker.exchange(Delivery(visits, turns, {}, 1000))).drained:
        worker.resolve_imports(is_wanted=lambda: True)
        counts += hunter.column("SELECT count(*) FROM services")
        assert len(counts) < 100, "The run makes no progress."
        visits = [visit(task, site) for task in receipt.tasks]
        turns = {task.host: HostTurn(0, True) for task in receipt.tasks}
    worker.disconnect()
    return counts


def test_roots_that_gave_way_to_a_call_are_recorded_later(hunter):
    site = {f"/{n}.wsdl": wsdl(f"S{n}") for n in range(120)}

    counts = services_by_round(hunter, site | {"/": list(site)})

    assert counts[-1] == 120
    assert max(after - before for before, after in pairwise(counts)) == 50


@pytest.mark.parametrize("pairs", [55, 230])
def test_roots_that_wait_for_later_ones_do_not_keep_them_waiting(hunter, pairs):
    site = {
        f"/S{n}?{query}": wsdl(f"S{n}", schema_at="/shared.xsd")
        for query in ("singleWsdl", "wsdl")
        for n in range(pairs)
    }
    site |= {"/": list(site), "/shared.xsd": schema()}

    assert services_by_round(hunter, site)[-1] == pairs
    assert hunter.column("SELECT wsdl_url FROM services WHERE wsdl_url LIKE '%single%'") == []
