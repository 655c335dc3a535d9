import threading

from tests.support.documents import wsdl
from tests.support.hunter import wait_until
from tests.support.web import Reply, xml


def test_resumed_crawl_calls_no_operation_of_an_endpoint_that_it_had_found(hunter, web):
    released = threading.Event()

    def held_back(handler):
        released.wait(90)
        return '<a href="/calc/add">Try it</a> <a href="/other/page">More</a>'

    web.routes["/"] = '<a href="/calc?wsdl">Calc</a> <a href="/late">Later</a>'
    web.routes |= {"/calc?wsdl": xml(wsdl("Calc")), "/late": held_back}
    job = hunter.start("site", url=web.url)
    wait_until(lambda: "/late" in web.targets and hunter.rows("SELECT id FROM services"))
    job.kill()
    released.set()

    hunter.crawl("site", url=web.url)

    assert "/other/page" in web.targets
    assert "/calc/add" not in web.targets


def test_resumed_crawl_asks_for_no_path_that_a_script_posts_to(hunter, web):
    released = threading.Event()

    def held_back(handler):
        released.wait(90)
        return Reply('["/orders/7/items", "/orders/7"]', content_type="application/json")

    web.routes["/"] = '<a href="/late">Later</a><script>$.post(`/orders/${id}/items`)</script>'
    web.routes["/late"] = held_back
    job = hunter.start("site", url=web.url)
    wait_until(lambda: "/late" in web.targets)
    job.kill()
    released.set()

    hunter.crawl("site", url=web.url)

    assert "/orders/7" in web.targets
    assert "/orders/7/items" not in web.targets
    assert hunter.column("SELECT reason FROM gaps WHERE kind = 'limit'") == []
