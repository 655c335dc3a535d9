from wsdlhunter.catalog.columns import now
from wsdlhunter.config import Config
from wsdlhunter.items import HostTurn, KeptPage, Link, Seed, Visit
from wsdlhunter.jobs import Delivery, Job
from wsdlhunter.urls import url_key
from wsdlhunter.writer.worker import Worker

SITE = {"/": ["/plain", "/hub"], "/plain": [], "/hub": ["/a", "/b", "/c"]}


def order_of_a_run(config):
    """Play the crawling process's part against the catalog, one URL at a time."""
    origin, order = "http://site.example", []
    seeds = [Seed(1, Link(origin + "/"), "site.example", "public")]
    worker, visits = (
        Worker(Job("mine", 1, {}, seeds, config, whole_sites=True, ranks_pages=True)),
        [],
    )
    while True:
        turns = {visit.task.host: HostTurn(0, False) for visit in visits}
        receipt, visits = worker.exchange(Delivery(visits, turns, {}, 1)), []
        worker.resolve_imports()
        if receipt.drained:
            worker.close(True, None)
            worker.disconnect()
            return order
        for task in receipt.tasks:
            order.append(task.url.removeprefix(origin))
            urls = [origin + path for path in SITE.get(order[-1], [])]
            links = [Link(url, key=url_key(url)) for url in urls]
            visits.append(
                Visit(task, now(), links=links, findings=[KeptPage(task.url, "", "", urls)])
            )


def test_hub_of_the_last_crawl_goes_first_in_the_next(tmp_path):
    config = Config(db=str(tmp_path / "catalog.db"), files="")

    assert order_of_a_run(config)[:3] == ["/", "/plain", "/hub"]
    assert order_of_a_run(config)[:3] == ["/", "/hub", "/plain"]
