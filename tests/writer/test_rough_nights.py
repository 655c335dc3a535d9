"""Nights on which a run fails, is cut short or is shared. The catalog is fed its visits here."""

from dataclasses import replace

import pytest

from tests.support import visits
from tests.support.documents import wsdl
from wsdlhunter.catalog.columns import now
from wsdlhunter.catalog.database import Catalog
from wsdlhunter.catalog.frontier.queue import Frontier
from wsdlhunter.catalog.recording import absences
from wsdlhunter.errors import UserError
from wsdlhunter.items import Visit
from wsdlhunter.jobs import Delivery
from wsdlhunter.writer.worker import Worker


@pytest.fixture
def job(hunter_on_each_database):
    return visits.job_of(hunter_on_each_database)


def night(job, answer, home=("Quotes?wsdl",), finish=True):
    """Run the job against a home page that links to one WSDL, and give the notices that are due."""
    site = {"/": home if isinstance(home, int) else list(home), "/Quotes?wsdl": answer}
    return visits.night(job, site, finish)


def outages(notices):
    return [each["reason"] for notice in notices for each in notice["outages"]]


def test_outage_is_told_once_even_after_a_night_that_failed(job):
    night(job, wsdl())
    assert outages(night(job, 500, home=503)) == []
    assert outages(night(job, 500)) == ["http-500"]
    assert outages(night(job, 500)) == []


def test_breaking_change_of_an_abandoned_run_is_still_told(job):
    night(job, wsdl(operations=["Get", "Put"]))
    assert night(job, wsdl(), finish=False) == []

    [notice] = night(replace(job, fresh=True), wsdl())

    assert (notice["run"]["outcome"], notice["counts"]["breaking_changes"]) == ("abandoned", 1)


def test_miss_does_not_count_if_the_wsdl_answered_before_its_run_was_resumed(
    job, hunter_on_each_database
):
    night(job, wsdl())
    night(job, 404, finish=False)
    night(replace(job, key=2), wsdl())
    night(job, 404)  # Only ends the run.
    night(job, 404)

    assert hunter_on_each_database.column("SELECT gone_at FROM services") == [None]


def test_run_whose_urls_are_pruned_cannot_be_retried(job):
    night(job, 500)
    night(replace(job, key=2, config=replace(job.config, keep_days=0)), 500)

    with pytest.raises(UserError, match="pruned"):
        night(replace(job, retry=True), wsdl())


def test_worker_does_not_end_a_run_to_which_another_has_just_added_old_wsdls(job):
    night(job, wsdl())
    worker = Worker(job)
    [home] = worker.exchange(Delivery([], {}, {}, 10)).tasks
    worker.exchange(Delivery([Visit(home, now())], {}, {}, 0))
    worker.disconnect()

    def revisit(connection, worker_id):
        return absences.revisit(connection, Frontier(worker.joined.run_id, worker_id), job.key)

    with Catalog.open(job.config) as catalog:
        assert catalog.write(lambda c: [revisit(c, 1), revisit(c, 2)]) == [True, True]
