"""The web server, in process or as `wsdlhunter serve`."""

import re
from dataclasses import replace
from urllib.parse import urldefrag, urljoin

from fastapi.testclient import TestClient
from parsel import Selector

from tests.support.hunter import BIN, LOOPBACK, wait_until
from wsdlhunter.config import Config
from wsdlhunter.web.access import Access
from wsdlhunter.web.app import create_app

_COMBINED = re.compile(r"(/api/v1)?/(search|inventory).*&")


def visitor(hunter, access=None, allow_crawl=False, **settings):
    config = replace(Config(db=hunter.db, files="", fence=LOOPBACK), **settings)
    return TestClient(create_app(config, access or Access(), allow_crawl), "http://127.0.0.1:8000")


def page(client, path, status=200):
    response = client.get(path)
    assert response.status_code == status, response.text
    return Selector(response.text)


def texts(selector, css):
    return [each.xpath("normalize-space()").get() for each in selector.css(css)]


def submit(client, action="/crawl", headers=None, **fields):
    key = page(client, "/crawl").css("[name=form_key]::attr(value)").get()
    data = {"form_key": key, "full_pace": "on", **fields}
    return client.post(action, data=data, headers=headers, follow_redirects=False)


def follow(client, started):
    """Reload as a browser without JavaScript does, until the page stops asking for it."""

    def ended():
        current = page(client, started.headers["location"])
        return None if current.css("noscript [http-equiv=refresh]") else [current]

    return wait_until(ended)[0]


def walk(client, *starts):
    """Each answer that links lead to, with its path. Of filters, only single ones are followed."""
    waiting, seen = list(starts), set()
    while waiting:
        if (path := waiting.pop()) in seen:
            continue
        seen.add(path)
        response = client.get(path)
        assert response.status_code == 200, path
        yield path, response
        if response.headers["content-type"].startswith("text/html"):
            for href in Selector(response.text).css("::attr(href)").getall():
                if not href.startswith("http") and not _COMBINED.match(href):
                    waiting.append(urldefrag(urljoin(path, href)).url)


def serve(hunter, *options):
    """Start the real command on a free port. Gives its job and its address."""
    job = hunter.spawn(BIN / "wsdlhunter", "serve", "--port", "0", *options)
    wait_until(lambda: "Serving on" in job.log or job.process.poll() is not None)
    assert job.process.poll() is None, job.log
    return job, re.search(r"http://127\.0\.0\.1:\d+", job.log)[0]
