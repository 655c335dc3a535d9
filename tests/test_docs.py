"""The manual names all that is public, and the README's examples work."""

import re
import shlex
import tomllib
from functools import cache

import pytest
import typer
from scrapy.settings import Settings
from scrapy.spiderloader import SpiderLoader
from sqlalchemy import inspect

from tests.support.documents import wsdl
from tests.support.hunter import BIN, PROJECT
from tests.support.manual import Reader
from tests.support.web import Web, xml
from wsdlhunter.catalog.database import Catalog
from wsdlhunter.cli.main import build
from wsdlhunter.config import Config
from wsdlhunter.crawl.arguments import COMMON
from wsdlhunter.items import ServiceItem

PAGES = sorted([*PROJECT.glob("*.md"), *(PROJECT / "docs").rglob("*.md")])


@cache
def page(name):
    return (PROJECT / name).read_text("utf-8")


def row_of(text, start):
    [row] = [line for line in text.splitlines() if re.match(rf"\| `{re.escape(start)}[ `]", line)]
    return row


def commands(command=None, path=()):
    command = command or typer.main.get_command(build())
    if not hasattr(command, "commands"):
        return [(" ".join(path), command)]
    return [each for name, sub in command.commands.items() for each in commands(sub, (*path, name))]


@pytest.mark.parametrize(("name", "command"), commands(), ids=[name for name, _ in commands()])
def test_command_and_its_flags_are_documented_and_its_help_has_an_example(name, command):
    row = row_of(page("docs/commands.md"), name)
    flags = {each.opts[0] for each in command.params if each.opts[0][0] == "-"} - {"--db", "--json"}
    assert [flag for flag in flags if not re.search(rf"`{flag}[ `]", row)] == []
    assert f"wsdlhunter {name}" in command.help + (command.epilog or "")


def test_spiders_arguments_and_feed_keys_are_documented():
    text = page("docs/commands.md")
    loader = SpiderLoader(Settings({"SPIDER_MODULES": ["wsdlhunter.spiders"]}))
    for name in loader.list():
        assert [a for a in loader.load(name).accepts if f"`{a}`" not in row_of(text, name)] == []
    assert [
        name for name in (*COMMON, *ServiceItem.__annotations__) if f"`{name}`" not in text
    ] == []


def test_settings_page_lists_exactly_the_settings_that_exist():
    sources = "".join(path.read_text("utf-8") for path in (PROJECT / "wsdlhunter").rglob("*.py"))
    used = {*Config.names(), *re.findall(r"WSDLHUNTER_[A-Z_]+", sources)}
    assert set(re.findall(r"(?m)^\| `(WSDLHUNTER_\w+)`", page("docs/settings.md"))) == used


def test_view_columns_are_documented(tmp_path):
    text = page("docs/views.md")
    with Catalog.open(Config(db=str(tmp_path / "c.db")), create=True) as catalog:
        inspector = inspect(catalog.engine)
        for view in inspector.get_view_names():
            place = text.split("\n## ")[1] if view == "services" else row_of(text, view)
            assert [
                c["name"] for c in inspector.get_columns(view) if f"`{c['name']}`" not in place
            ] == []


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_to_pages_and_headings_that_exist(path):
    for target, anchor in re.findall(
        r"\]\((?!http)([\w./-]*)(?:#([\w-]+))?\)", path.read_text("utf-8")
    ):
        linked = path.parent / target if target else path
        assert linked.is_file(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-").lower() for h in headings]


@pytest.mark.slow
def test_readme_examples_run(hunter, web):
    def blocks(language):
        return re.findall(rf"(?s)```{language}\n(.*?)```", page("README.md"))

    web.routes["/"] = '<a href="Quotes.asmx?wsdl">Quotes</a>'
    web.routes["/Quotes.asmx?wsdl"] = xml(wsdl("Quotes", ["GetQuote"]))
    hunter.env["SCRAPY_SETTINGS_MODULE"] = "wsdlhunter.settings"
    Reader(hunter).follow("README.md")
    [query] = blocks("sql")
    assert len(hunter.records("sql", query)) == 10

    with Web("127.0.0.2") as other:
        other.routes["/services.html"] = '<h2>Forecasts</h2><a href="/w?wsdl">WSDL</a>'
        other.routes["/w?wsdl"] = xml(wsdl("WeatherForecast"))
        script = "".join(blocks("sh")).replace("https://intranet.example", web.url)
        for line in script.replace("https://registry.example", other.url).splitlines():
            program, *arguments = shlex.split(line, comments=True)
            hunter.spawn(BIN / program, *arguments).finish()

    assert sorted(hunter.column("SELECT name FROM services")) == ["Quotes", "WeatherForecast"]
    assert (hunter.folder / "quotes" / "service.wsdl").is_file()
    assert (hunter.folder / "services.xlsx").is_file()


def test_messages_name_an_extra_in_a_way_that_works_in_any_folder_and_shell():
    """`.[web]` needs a clone, and Windows' cmd.exe keeps single quotes."""
    extras = tomllib.loads(page("pyproject.toml"))["project"]["optional-dependencies"]
    sources = "".join(path.read_text("utf-8") for path in (PROJECT / "wsdlhunter").rglob("*.py"))
    named = set(re.findall(r"pip install (\S*\[\w+\].)", sources))
    assert named
    assert named <= {f'"wsdlhunter[{extra}]"' for extra in extras}
