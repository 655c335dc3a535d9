import signal
import sys
from pathlib import Path

import httpx
import pytest
from typer.testing import CliRunner

from tests.support.hunter import wait_until
from tests.support.serving import serve, visitor
from wsdlhunter.catalog.database import Catalog
from wsdlhunter.cli.main import build
from wsdlhunter.config import Config
from wsdlhunter.errors import UserError
from wsdlhunter.web import catalog_handle


def start(*options):
    CliRunner().invoke(build("serve"), ["serve", *map(str, options)], catch_exceptions=False)


def test_a_missing_catalog_is_reported_and_not_created(hunter):
    with pytest.raises(UserError, match=r"no catalog.*--allow-crawl"):
        start("--port", 0, "--db", hunter.db)
    assert not Path(hunter.db).exists()


def test_a_port_in_use_is_reported(hunter, web):
    with pytest.raises(UserError, match=r"in use.*--port"):
        start("--port", web.server_port, "--db", hunter.db, "--allow-crawl")


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    with pytest.raises(UserError, match=r'needs uvicorn.*pip install "wsdlhunter\[web\]"'):
        start()


def test_it_prints_a_token_behind_a_proxy_and_stops_cleanly(hunter):
    job, url = serve(hunter, "--allow-crawl", "--allow-host", "catalog.example")
    response = httpx.head(url, headers={"Host": "catalog.example"}, trust_env=False, timeout=90)
    assert (response.status_code, response.content) == (200, b"")
    job.signal(signal.SIGINT)
    assert "The token for starting crawls is " in job.finish()


def test_a_catalog_that_is_deleted_is_not_created_again(hunter):
    Catalog.open(Config(db=hunter.db), create=True).close()
    client = visitor(hunter)
    assert "No services yet" in client.get("/").text
    Path(hunter.db).unlink()
    response = client.get("/runs")
    assert response.status_code == 503 and "no catalog" in response.text
    assert not Path(hunter.db).exists()


def test_totals_of_a_large_catalog_are_kept_and_renewed_unseen(stocked, monkeypatch):
    monkeypatch.setattr(catalog_handle, "LARGE", 1)
    store, numbers = catalog_handle.CatalogHandle(Config(db=stocked.db)), iter(range(10**6))

    def count(connection):
        return next(numbers)

    monkeypatch.setattr(catalog_handle, "_FRESH_SECONDS", 500)
    assert [store.totals(count), store.totals(count)] == [0, 0]
    monkeypatch.setattr(catalog_handle, "_FRESH_SECONDS", 0)
    assert wait_until(lambda: store.totals(count)) > 0
