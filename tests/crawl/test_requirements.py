"""Scrapy's settings do what its manual says, or the crawl says that they do not."""

import pytest
from scrapy.settings import Settings

from tests.support.documents import wsdl
from tests.support.hunter import BIN, PROJECT
from tests.support.web import Web, redirect, xml
from wsdlhunter.crawl.requirements import require_chain
from wsdlhunter.errors import UserError

STOCK = "scrapy.core.downloader.handlers.http11.HTTP11DownloadHandler"


def settings_with(**given):
    settings = Settings()
    settings.setmodule("wsdlhunter.settings", "project")
    settings.setdict(given, "cmdline")
    return settings


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"DOWNLOAD_HANDLERS": {"https": STOCK}}, "outside the fence"),
        ({"DOWNLOAD_HANDLERS": f'{{"ftp": "{STOCK}"}}'}, "outside the fence"),
        ({"DOWNLOAD_HANDLERS_BASE": {"s3": STOCK}}, "outside the fence"),
        ({"SCHEDULER": "scrapy.core.scheduler.Scheduler"}, "SCHEDULER lacks"),
        ({"ITEM_PIPELINES": {"wsdlhunter.pipelines.commit.CommitPipeline": None}}, "Commit"),
    ],
)
def test_setting_that_would_undo_the_chain_is_refused(given, message):
    with pytest.raises(UserError, match=message):
        require_chain(settings_with(**given))


def test_project_without_our_settings_is_told_how_to_get_them():
    with pytest.raises(UserError, match=r"from wsdlhunter\.settings import"):
        require_chain(Settings())


def test_setting_without_effect_is_named_with_what_applies(caplog):
    require_chain(settings_with())
    assert caplog.messages == []
    require_chain(settings_with(HTTPAUTH_USER="me"))
    [warning] = caplog.messages
    assert "HTTPAUTH_USER does not apply" in warning and "WSDLHUNTER_CREDENTIALS" in warning


def test_depth_limit_redirects_and_handlers(hunter, web):
    with Web("127.0.0.2") as outside:
        hunter.env["WSDLHUNTER_FENCE"] = "127.0.0.1"
        steps = ["/" + letter for letter in "abcdefghijkl"]
        for here, there in zip(["/", *steps], [*steps, "/Deep?wsdl"], strict=True):
            web.routes[here] = f'<a href="{there}">on</a>'
        web.routes["/"] += f'<a href="/moved">m</a><a href="{outside.url}/x?wsdl">x</a>'
        web.routes |= {"/Deep?wsdl": xml(wsdl("Deep")), "/moved": redirect("/there")}
        options = "DEPTH_LIMIT=0", "REDIRECT_ENABLED=0", 'DOWNLOAD_HANDLERS={"ftp":null}'

        hunter.crawl("site", *(f"-s{each}" for each in options), url=web.url)

        assert outside.targets == []
    assert "Deep" in hunter.column("SELECT name FROM services")
    assert hunter.rows("SELECT reason, detail FROM urls WHERE url LIKE '%/moved'") == [
        ("http-302", f"it redirects to {web.url}/there, and REDIRECT_ENABLED is off")
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "message"),
    [
        (["parse", "--spider=site"], "wsdlhunter profile check"),
        (["fetch", f'-sDOWNLOAD_HANDLERS={{"http":"{STOCK}"}}'], "outside the fence"),
    ],
)
def test_command_that_cannot_work_says_so_and_fetches_nothing(hunter, web, command, message):
    assert message in hunter.spawn(BIN / "scrapy", *command, web.url, cwd=PROJECT).finish(2)
    assert web.targets == [] and not list(hunter.folder.glob("catalog.db*"))


@pytest.mark.slow
def test_add_on_that_brings_its_own_handler_stops_the_crawl(hunter, web):
    (hunter.folder / "addon.py").write_text(
        "class AddOn:\n    def update_settings(self, settings):\n"
        f"        settings['DOWNLOAD_HANDLERS']['http'] = {STOCK!r}"
    )
    hunter.env["PYTHONPATH"] = str(hunter.folder)

    log = hunter.crawl("site", '-sADDONS={"addon.AddOn": 1}', url=web.url, status=2)

    assert "outside the fence" in log and web.targets == []
