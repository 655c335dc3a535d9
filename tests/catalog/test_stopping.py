"""A run that is stopped in good order is never taken for one whose workers died."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import Engine, event

from tests.support.hunter import Hunter, wait_until
from tests.support.visits import job_of
from wsdlhunter.catalog.database import Catalog
from wsdlhunter.catalog.status import run_status
from wsdlhunter.jobs import Delivery
from wsdlhunter.writer.worker import Worker

BLOCKED = (
    "SELECT pid FROM pg_stat_activity "
    "WHERE datname = current_database() AND wait_event_type = 'Lock'"
)


def stop(worker, drained=False):
    worker.close(drained, None)
    worker.disconnect()


@pytest.mark.parametrize(("drained", "state"), [(False, "interrupted"), (True, "finished")])
def test_a_run_that_ends_while_its_status_is_read(hunter_on_each_database, drained, state):
    job = job_of(hunter_on_each_database)
    workers = [Worker(job)]

    def stop_before_it_is_looked_for(connection, cursor, statement, *_):
        if "FROM wh_worker" in statement and workers:
            stop(workers.pop(), drained)

    with Catalog.open(job.config) as catalog, catalog.reading() as connection:
        event.listen(connection, "before_cursor_execute", stop_before_it_is_looked_for)
        status = run_status(connection, catalog.clock(), 1)

    assert not workers and status.state == state


@pytest.mark.slow
def test_of_two_workers_that_stop_at_once_one_is_the_last(tmp_path, postgres):
    hunter = Hunter(tmp_path, postgres.new_database())
    first, second = Worker(job_of(hunter)), Worker(job_of(hunter))
    others = [second]

    def stop_the_other_meanwhile(connection, cursor, statement, *_):
        if statement.startswith("SELECT wh_worker.id, wh_worker.run_id") and others:
            stopping = pool.submit(stop, others.pop())
            wait_until(lambda: stopping.done() or hunter.column(BLOCKED))

    event.listen(Engine, "after_cursor_execute", stop_the_other_meanwhile)
    try:
        with ThreadPoolExecutor() as pool:
            stop(first)
    finally:
        event.remove(Engine, "after_cursor_execute", stop_the_other_meanwhile)

    assert not others and hunter.column("SELECT outcome FROM runs") == ["interrupted"]


def test_a_late_heartbeat_does_not_bring_back_a_worker_that_has_left(hunter_on_each_database):
    hunter = hunter_on_each_database
    first, second = Worker(job_of(hunter)), Worker(job_of(hunter))

    first.close(False, None)
    first.beat()
    first.disconnect()
    stop(second)

    assert hunter.column("SELECT outcome FROM runs") == ["interrupted"]


def test_a_run_goes_on_with_a_worker_that_was_taken_for_dead(hunter_on_each_database):
    hunter = hunter_on_each_database
    first, second = Worker(job_of(hunter)), Worker(job_of(hunter))
    hunter.rows("UPDATE wh_worker SET beat = 0")
    stop(first)
    assert hunter.column("SELECT outcome FROM runs") == ["interrupted"]

    second.exchange(Delivery([], {}, {}, 0))
    second.disconnect()

    assert hunter.column("SELECT outcome FROM runs") == ["running"]
