import pytest
from scrapy import Field, Item, Request, Spider

from wsdlhunter.crawl.requests import REQUEST, UnstorableRequest, as_link, redirected, restored
from wsdlhunter.items import Link, Task

URL = "http://a.example/x"


class Mine(Spider):
    name = "mine"

    def other(self, response):
        pass


class Row(Item):
    name = Field()


def task_of(link):
    return Task(1, 1, link.url, "a.example", link.kind, 0, 2, 0, None, None, link.context or {}, 0)


def test_plain_request_is_a_plain_link():
    spider = Mine()
    assert as_link(Request(URL, spider.parse), spider, "1") == Link(URL)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"url": "ftp://a.example/x"}, "only http and https"),
        ({"url": "http://me:secret@a.example/"}, "WSDLHUNTER_CREDENTIALS"),
        ({"headers": {"authorization": "Bearer secret"}}, "WSDLHUNTER_CREDENTIALS"),
        ({"meta": {"proxy": "http://me:secret@proxy.example"}}, "https_proxy"),
        ({"callback": print}, "callback is not a method of the spider"),
        ({"errback": Mine().other}, "errback is not a method of the spider"),
        ({"cb_kwargs": {"row": Row()}}, r"cb_kwargs\['row'\] is not plain JSON \(it is a Row\)"),
        ({"meta": {"by_id": {1: "a"}}}, r"meta\['by_id'\] is not plain JSON"),
        ({"meta": {"score": float("nan")}}, "not plain JSON"),
    ],
)
def test_refusal_says_why_and_shows_no_secret(options, cause):
    with pytest.raises(UnstorableRequest, match=cause) as refusal:
        as_link(Request(**{"url": URL, **options}), Mine(), "1")
    assert "secret" not in str(refusal.value)


def test_request_comes_back_as_it_was_made():
    sent = Request(URL, method="PUT", body=b"\0\xff", headers={"x-a": "é"}, meta={"n": [1]})

    back = restored(Request(URL), task_of(as_link(sent, Mine(), "1")))

    assert (back.method, back.body, back.headers) == ("PUT", b"\0\xff", sent.headers)
    assert back.meta == {"n": [1], "depth": 2}


def test_meta_cannot_lend_a_request_another_zone():
    request = Request(URL, meta={"zone": "loopback", "live": True, "address": "http://b.example"})
    assert as_link(request, Mine(), "1").context is None


@pytest.mark.parametrize(
    ("status", "target", "kept"),
    [
        (302, "http://a.example/y", {"headers": {"Cookie": "k=v"}}),
        (307, "http://b.example/y", {"method": "POST", "body": "cQ=="}),
    ],
)
def test_redirect_keeps_what_a_browser_keeps(status, target, kept):
    task = task_of(as_link(Request(URL, method="POST", body="q", cookies={"k": "v"}), Mine(), "1"))

    link = redirected(Link(target, context=task.context), task, status)

    assert link.context[REQUEST] == kept
    assert (link.identity is None) == (status == 302)
