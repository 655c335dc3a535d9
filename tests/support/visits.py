"""Run a job without a network: the writer is handed the visits that a crawl would make.

A site maps each path to a WSDL or schema, a list of links, a status, LOGIN, or a redirect's
status and target. Under `listings` it may map paths to the listings on them.
"""

from wsdlhunter.catalog.columns import now
from wsdlhunter.catalog.database import Catalog
from wsdlhunter.catalog.search import index
from wsdlhunter.config import Config
from wsdlhunter.crawl.responses import follow_redirect
from wsdlhunter.items import PAGE, WSDL, Capture, HostTurn, Link, Outcome, Seed, Visit
from wsdlhunter.jobs import Delivery, Job
from wsdlhunter.urls import resolve, site_of, url_key
from wsdlhunter.writer.worker import Worker
from wsdlhunter.wsdl.xml.sniff import sniff

HOME = "http://r.test"
DERIVED = (
    "SELECT id, digest, facets, gone FROM wh_search_entry WHERE digest IS NOT NULL ORDER BY id",
    "SELECT id, merged_into, owner, state, entry FROM wh_inventory ORDER BY id",
)
LOGIN = Outcome("login", "it asks for a sign-in")


def job_of(hunter, *starts, key=1, **settings):
    config = Config(db=hunter.db, files=str(hunter.files), webhook="http://hook.test/", **settings)
    urls = [resolve(HOME, each) for each in starts or ["/"]]
    seeds = [Seed(row, Link(url), site_of(url)) for row, url in enumerate(urls, 1)]
    options = {"full_pace": True, "conditional": False, "whole_sites": True, "command": {}}
    return Job("site", key, {}, seeds, config, **options)


def visit(task, site):
    result = Visit(task, now())
    match site.get(task.url.removeprefix(HOME), 404):
        case int(status):
            result.outcome = Outcome(f"http-{status}", failed=True)
        case Outcome() as outcome:
            result.outcome = outcome
        case tuple((status, target)):
            result.outcome, *result.links = follow_redirect(task, status, target, 20)
        case list(paths):
            urls = [resolve(task.url, path) for path in paths]
            result.links = [Link(url, WSDL if url.endswith("wsdl") else PAGE) for url in urls]
        case text:
            result.capture = Capture(sniff(text.encode()), {}, text.encode())
    for link in result.links:
        link.key = url_key(link.url)
    result.findings += site.get("listings", {}).get(task.url.removeprefix(HOME), [])
    return result


def rounds(worker, site, feed=None):
    """Yield the tasks of each lease, before they are visited."""
    visits, turns = [], {}
    while True:
        receipt = worker.exchange(Delivery(visits, turns, {}, 100))
        if feed is not None:
            feed += receipt.services
        if receipt.drained:
            return
        worker.resolve_imports()
        yield receipt.tasks
        visits = [visit(task, site) for task in receipt.tasks]
        turns = {task.host: HostTurn(0, True) for task in receipt.tasks}


def night(job, site, finish=True, feed=None):
    """Give the notices that are due. The run fails if all of its start URLs do."""
    worker = Worker(job)
    for _ in rounds(worker, site, feed):
        pass
    seeds = worker.summarise().seeds
    worker.close(finish, "No start URL answers." if all(each.failed for each in seeds) else None)
    notices = worker.undelivered()
    for run_id in notices:
        worker.delivered(run_id)
    worker.disconnect()
    check_index(job.config)
    return list(notices.values())


def check_index(config):
    """Commits index only what they have changed, which must come to the same as a rebuild."""
    with Catalog.open(config) as catalog, catalog.reading() as connection:
        before = [connection.exec_driver_sql(sql).all() for sql in DERIVED]
        index.rebuild(connection)
        assert [connection.exec_driver_sql(sql).all() for sql in DERIVED] == before
