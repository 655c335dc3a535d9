"""The web server, in process or as `wsdlhunter serve`."""

import re
from dataclasses import replace

from fastapi.testclient import TestClient
from parsel import Selector

from tests.support.hunter import BIN, LOOPBACK, wait_until
from wsdlhunter.config import Config
from wsdlhunter.web.access import Access
from wsdlhunter.web.app import create_app


def visitor(hunter, access=None, allow_crawl=False, **settings):
    config = replace(Config(db=hunter.db, files="", fence=LOOPBACK), **settings)
    return TestClient(create_app(config, access or Access(), allow_crawl), "http://127.0.0.1:8000")


def page(client, path, status=200):
    response = client.get(path)
    assert response.status_code == status, response.text
    return Selector(response.text)


def texts(selector, css):
    return [each.xpath("normalize-space()").get() for each in selector.css(css)]


def serve(hunter, *options):
    """Start the real command on a free port. Gives its job and its address."""
    job = hunter.spawn(BIN / "wsdlhunter", "serve", "--port", "0", *options)
    wait_until(lambda: "Serving on" in job.log or job.process.poll() is not None)
    assert job.process.poll() is None, job.log
    return job, re.search(r"http://127\.0\.0\.1:\d+", job.log)[0]
