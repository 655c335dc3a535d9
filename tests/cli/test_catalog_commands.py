"""`search`, `sql` and `export`, on a catalog that a real crawl made."""

import csv
import json
import subprocess
import sys
from hashlib import sha256
from zipfile import ZipFile

import pytest
from typer.testing import CliRunner

from tests.support.documents import Registry, schema, wsdl
from tests.support.hunter import Hunter
from tests.support.web import Web, xml
from wsdlhunter.catalog import sql
from wsdlhunter.cli.main import build
from wsdlhunter.cli.options import open_catalog
from wsdlhunter.errors import UserError

TRICKY = "=[bold]Delayed[/bold] \x9b31m quotes"


@pytest.fixture(scope="module")
def hunter(tmp_path_factory, new_database):
    with Web() as web, Hunter(tmp_path_factory.mktemp("commands"), new_database()) as hunter:
        registry = Registry(web)
        web.routes["/types.xsd"] = xml(schema(["GetStockQuote"]))
        registry.publish("Market", xml(wsdl("Market", ["GetStockQuote"], schema_at="/types.xsd")))
        registry.publish("Hotel", xml(wsdl("Hotel", documentation=TRICKY)))
        registry.publish("Dead", at=web.url + "/absent?wsdl", description="提供天气预报")
        hunter.env["WSDLHUNTER_FILES"] = ""
        hunter.crawl("seekda-like", url=registry.url)
        yield hunter


@pytest.fixture
def run(hunter):
    """Run a command in this process, which is quicker."""

    def run(command, *arguments, input=None):
        line = [command, *map(str, arguments), "--db", hunter.db]
        result = CliRunner().invoke(build(command), line, input, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result

    return run


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_what_a_crawl_stored_is_found(run):
    hits = records(run("search", "stock quote", "--json"))

    assert [hit["name"] for hit in hits] == ["Market", "Hotel"]
    assert hits[0]["score"] > hits[1]["score"] > 0
    assert (hits[0]["snippet"], hits[0]["wsdl_url"][-12:]) == ("GetStockQuote", "/Market?wsdl")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["天气"], ["Dead"]),
        (["quote", "-hotel"], ["Market"]),
        (["-hotel quote"], ["Market"]),
        (["--no-wsdl", "--provider", "acme"], ["Dead"]),
        (["stock", "quote", "--limit", 1, "--offset", 1], ["Hotel"]),
    ],
)
def test_words_and_options_on_the_command_line(run, arguments, expected):
    assert [hit["name"] for hit in records(run("search", *arguments, "--json"))] == expected


def test_an_empty_result_is_explained(run):
    assert "No service matches" in run("search", "unheard").stderr
    assert "index_pages" in run("search", "--pages", "unheard").stderr
    assert "“SOAP 1.1”. The commonest: soap11." in run("search", "--protocol", "SOAP 1.1").stderr
    assert "--spider monitor" in run("search", "--up").stderr
    assert "fewer filters" in run("search", "hotel", "--no-wsdl").stderr


@pytest.mark.parametrize(
    "command",
    [("search", "delayed"), ("sql", "SELECT documentation FROM services"), ("export", "services")],
)
def test_crawled_text_stays_text_in_a_terminal(run, command):
    assert TRICKY.replace("\x9b", "\ufffd") in run(*command).stdout


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (("search", "fax", "--limt", "3"), "no option --limt"),
        (("search", "--pages", "--up"), "apply to services"),
        (("export", "wh_service"), "no view.*operations"),
        (("export", "bundles", "all.csv"), r"\.zip"),
    ],
)
def test_a_mistake_is_explained(run, command, message):
    with pytest.raises(UserError, match=message):
        run(*command)


@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-8", "\r"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_sql_reads_a_query_however_it_was_saved(run, encoding, end):
    saved = f"-- Dead ones{end}SELECT name FROM listings{end}WHERE description LIKE '%天气%';{end}"

    assert records(run("sql", "-", "--json", input=saved.encode(encoding))) == [{"name": "Dead"}]


def test_every_view_is_exported_whole(run, hunter, tmp_path):
    with open_catalog(hunter.db) as catalog:
        views = sql.views(catalog)

    assert "services" in views and "has_details" in run("sql").stdout
    for view, columns in views.items():
        run("export", view, tmp_path / "out.csv")
        with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
            head, *rows = csv.reader(file)
        assert (head, [len(rows)]) == (columns, hunter.column(f"SELECT count(*) FROM {view}"))


def test_bundles_are_zipped_from_stored_bytes_with_a_manifest(run, tmp_path):
    run("export", "bundles", tmp_path / "all.zip")

    with ZipFile(tmp_path / "all.zip") as archive:
        manifest = {each["name"]: each for each in json.loads(archive.read("manifest.json"))}
        files = {name: archive.read(name) for name in archive.namelist() if "/" in name}
    assert {name: len(each["files"]) for name, each in manifest.items()} == {
        "Market": 2,
        "Hotel": 1,
    }
    assert {name: sha256(data).hexdigest() for name, data in files.items()} == (
        manifest["Market"]["files"] | manifest["Hotel"]["files"]
    )
    assert b'name="Market"' in files[manifest["Market"]["path"]]


def test_a_pipe_gets_plain_csv_and_no_reading_command_loads_scrapy(hunter):
    script = """
import sys
from wsdlhunter.cli.main import build
for line in "export services", "search quote", "show 1", "sql":
    build(line.split()[0])(line.split(), standalone_mode=False)
print("Loaded:", *{"sqlalchemy", "scrapy", "twisted", "fastapi", "alembic"} & set(sys.modules))
"""
    printed = subprocess.check_output([sys.executable, "-c", script], env=hunter.env, timeout=150)

    assert printed.startswith(b"id,kind,name,")
    assert printed.splitlines()[-1] == b"Loaded: sqlalchemy"


@pytest.mark.parametrize("command", [["search", "x"], ["sql", "SELECT 1"], ["export", "services"]])
def test_a_missing_catalog_is_not_created(tmp_path, command):
    result = CliRunner().invoke(build(command[0]), [*command, "--db", str(tmp_path / "no.db")])

    assert "There is no catalog" in str(result.exception)
    assert not list(tmp_path.iterdir())
