import json

import pytest
from typer.testing import CliRunner

from wsdlhunter.cli.main import build
from wsdlhunter.errors import UserError


@pytest.fixture
def show(stocked):
    def show(name, *options):
        arguments = ["show", str(stocked.ids.get(name, name)), "--db", stocked.db, *options]
        return CliRunner().invoke(build("show"), arguments, catch_exceptions=False).stdout

    return show


def test_show_prints_all_that_is_known(show, stocked):
    text = show("Orders")
    for part in ("Tracks parcels.", "Norway", "Refund(key: string) -> string", "breaking"):
        assert part in text
    assert f"-> {stocked.site}/Orders?wsdl" in text
    assert "100% of 1 check" in text
    assert "http-404" in show("Dead")
    assert "/lost.xsd (http-404)" in show("Half")


def test_a_name_stands_for_an_id_unless_several_services_have_it(show, stocked):
    assert show("orders") == show("Orders")
    with pytest.raises(UserError, match="2 services are named QUOTES") as refusal:
        show("QUOTES")
    for name in ("Quotes", "Mirror"):
        assert f"{stocked.ids[name]}  {stocked.site}/{name}?wsdl" in str(refusal.value)


def test_json_is_one_line_with_every_operation(show):
    [line] = show("Big", "--json").splitlines()
    record = json.loads(line)
    assert (record["name"], len(record["operations"]), len(record["versions"])) == ("Big", 45, 1)


def test_an_operation_comes_with_its_fields_and_a_request(show):
    text = show("Quotes", "--operation", "getstockquote")
    assert "    key: string" in text and "\ncurl " in text


def test_crawled_text_cannot_drive_the_terminal(show):
    text = show("Hostile")
    assert "[bold]" in text
    assert not {"\x9b", "\u202e"} & set(text)


def test_unknown_ids_and_operations_get_advice(show):
    with pytest.raises(UserError, match="Did you mean Refund"):
        show("Orders", "--operation", "Refnd")
    for unknown in (999, 10**30, "Nothing", "\udcff"):
        with pytest.raises(UserError, match="wsdlhunter search"):
            show(unknown)
