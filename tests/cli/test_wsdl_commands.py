"""`inspect`, `bundle` and `diff`, run in this process since each start-up costs a second."""

import pytest

from tests.support.documents import schema, wsdl
from tests.support.web import Reply, Web, redirect, xml
from tests.wsdl import samples
from tests.wsdl.oracles import zeep_operations

SPLIT = wsdl(schema_at="../types/t.xsd")


def test_inspect_gives_a_record_for_each_source_good_or_bad(run, save, tmp_path):
    good, cut = save("api/q.wsdl", SPLIT), save("cut.wsdl", wsdl()[:-30])
    sources = (cut, good, "absent.wsdl", "api", "types/t.xsd", "7")
    first, second, *others = run("inspect", *sources, "--json", status=2).records
    assert first == {"source": cut, "error": "cut short: it ends before </definitions>"}
    assert (second["wsdl_version"], second["target_namespace"]) == ("1.1", "urn:s")
    assert [each["name"] for each in second["services"] + second["operations"]] == ["Quotes", "Get"]
    assert second["endpoints"][0]["address"] == "http://soap.example/Quotes"
    assert [d["location"] for d in second["documents"]] == [(tmp_path / "types/t.xsd").as_uri()]
    assert second["missing"] == second["problems"] == []
    for record, words in zip(others, ("no such", "a folder", "a schema", "catalog"), strict=True):
        assert words in record["error"]


def test_inspect_prints_signatures_and_fields_as_plain_text(run, save):
    out = run("inspect", save("q.wsdl", wsdl(documentation="[red]Hi\x9b2J")), "--fields").out
    assert "Soap: SOAP 1.1 at http://soap.example/Quotes (placeholder)" in out
    assert "  Get(key: string) -> string\n" in out
    assert "          key: string\n" in out
    assert "[red]Hi\ufffd2J" in out


def test_request_prints_the_envelope_and_then_curl(run, save):
    envelope, curl = run("inspect", save("q.wsdl", wsdl()), "--request", "get").out.split("\n\n")
    assert "<key>string</key>" in envelope
    assert curl.startswith("curl") and 'SOAPAction: "urn:Get"' in curl
    assert "nearest are: Get" in run("inspect", "q.wsdl", "--request", "Gett", status=2).err


def test_file_fetches_its_imports_only_when_online(run, save, web):
    web.routes["/t.xsd"] = xml(schema())
    name = save("q.wsdl", wsdl(schema_at=f"{web.url}/t.xsd"))
    assert "Add --online" in run("inspect", name).out
    assert web.seen == []
    assert run("inspect", name, "--online", "--json").records[0]["complete"]


def test_url_is_read_through_redirects_and_its_password_is_not_shown(run, web):
    web.routes["/old"] = redirect("/api/q?wsdl")
    web.routes["/api/q?wsdl"] = xml(SPLIT, Server="gSOAP/2.8")
    web.routes["/types/t.xsd"] = xml(schema())
    result = run("inspect", web.url.replace("//", "//bob:secret@") + "/old", "--json")
    [record] = result.records
    assert (record["stack"], record["complete"]) == ("gSOAP", True)
    assert "secret" not in result.out


def test_url_that_gives_no_wsdl_says_why(run, web):
    web.routes |= {"/help": "<html>Help</html>", "/locked?wsdl": Reply("", 401)}
    assert "add ?wsdl" in run("inspect", f"{web.url}/help", status=2).err
    assert "WSDLHUNTER_CREDENTIALS" in run("inspect", f"{web.url}/locked?wsdl", status=2).err


def test_downloaded_wsdl_reads_no_local_file(run, save, web, tmp_path):
    web.routes["/q?wsdl"] = xml(wsdl(schema_at=(tmp_path / "types/t.xsd").as_uri()))
    [record] = run("inspect", f"{web.url}/q?wsdl", "--json").records
    assert (record["documents"], record["complete"]) == ([], False)


def test_import_on_a_back_end_is_read_at_the_public_address(run, web, monkeypatch):
    monkeypatch.setenv("WSDLHUNTER_FENCE", f"127.0.0.1:{web.server_port}")
    with Web() as back_end:
        web.routes["/q?wsdl"] = xml(wsdl(schema_at=f"{back_end.url}/q?xsd=1"))
        web.routes["/q?xsd=1"] = xml(schema())
        [record] = run("inspect", f"{web.url}/q?wsdl", "--json").records
    assert (record["complete"], back_end.seen) == (True, [])
    assert f"was read at {web.url}/q?xsd=1" in record["problems"][0]


def test_bundle_loads_in_zeep_as_the_original_does(run, save, tmp_path):
    run("bundle", save("api/q.wsdl", SPLIT), "copy")
    copied = zeep_operations(tmp_path / "copy/service.wsdl", tmp_path / "copy")
    assert copied == zeep_operations(tmp_path / "api/q.wsdl", tmp_path) != set()
    assert run("diff", "api/q.wsdl", "copy/service.wsdl").out == "No changes.\n"


def test_bundle_replaces_its_own_files_and_no_others(run, save, tmp_path):
    save("copy/notes.xsd", schema())
    run("bundle", save("api/q.wsdl", SPLIT), "copy")
    run("bundle", save("new.wsdl", wsdl("Newer")), "copy")
    root = tmp_path / "copy/service.wsdl"
    assert sorted(path.name for path in root.parent.iterdir()) == ["notes.xsd", "service.wsdl"]
    root.write_text(mine := root.read_text().replace("Newer", "Mine"))
    assert "--force" in run("bundle", "api/q.wsdl", "copy", status=2).err
    assert (root.read_text(), (root.parent / "t.xsd").exists()) == (mine, False)
    run("bundle", "api/q.wsdl", "copy", "--force")
    assert "Quotes" in root.read_text()


def test_incomplete_bundle_is_written_with_a_warning_but_not_over_a_whole_one(run, save):
    broken = save("broken.wsdl", wsdl(schema_at="gone.xsd"))
    assert "gone.xsd (no such file)" in run("bundle", broken, "copy").err
    run("bundle", save("q.wsdl", wsdl()), "copy")
    assert "was kept" in run("bundle", broken, "copy", status=2).err
    assert "it is a file" in run("bundle", "q.wsdl", broken, status=2).err


def test_single_bundle_is_one_file_or_a_reason(run, save, tmp_path):
    run("bundle", save("api/q.wsdl", SPLIT), "copy")
    run("bundle", "--single", "api/q.wsdl", "copy")
    assert [path.name for path in (tmp_path / "copy").iterdir()] == ["service.wsdl"]
    assert run("bundle", "--single", "api/q.wsdl", "one.wsdl").out == "Wrote one.wsdl.\n"
    assert run("diff", "api/q.wsdl", "one.wsdl").out == "No changes.\n"
    broken = save("broken.wsdl", wsdl(schema_at="gone.xsd"))
    assert "gone.xsd (no such file)" in run("bundle", "--single", broken, "no", status=2).err
    assert not (tmp_path / "no").exists()


def test_bundle_admits_a_standard_that_it_cannot_supply(run, save):
    source = save("q.wsdl", samples.wsdl('<xs:element name="Get" type="mime:contentType"/>'))
    [record] = run("bundle", source, "copy", "--json").records
    assert "{http://schemas.xmlsoap.org/wsdl/mime/}contentType" in record["warnings"][0]


def test_diff_exits_1_only_if_a_client_breaks(run, save):
    old, grown = save("old.wsdl", wsdl()), save("grown.wsdl", wsdl(operations=("Get", "List")))
    assert run("diff", old, grown).out.split() == ["compatible", "List", "operation", "added"]
    assert run("diff", old, grown, "--breaking", "--json").records == []
    other = save("other.wsdl", wsdl(operations=("List",)))
    assert run("diff", old, other, "--breaking", "--json", status=1).records == [
        {"severity": "breaking", "path": "Get", "description": "operation removed"}
    ]
    assert "absent.wsdl: no such file" in run("diff", old, "absent.wsdl", status=2).err
    assert "two sources" in run("diff", old, status=2).err


def test_diff_does_not_take_a_missing_import_for_a_change(run, save):
    whole, broken = save("q.wsdl", wsdl()), save("broken.wsdl", wsdl(schema_at="gone.xsd"))
    assert "NEW (broken.wsdl) lacks" in run("diff", whole, broken, status=2).err
    assert "both sides lack" in run("diff", broken, broken).err


def test_schema_that_was_not_read_whole_is_never_passed_as_equal(run, save, monkeypatch):
    small = save("small.wsdl", samples.wsdl())
    large = save("large.wsdl", samples.wsdl(samples.request(samples.element("a") * 50)))
    monkeypatch.setenv("WSDLHUNTER_MAX_FIELDS", "20")
    assert "NEW (large.wsdl), fields beyond" in run("diff", small, large, status=2).err
    assert "changes may go unseen" in run("diff", large, large).err
    assert "may be incomplete" in run("inspect", large, "--request", "Get").err


@pytest.mark.slow
def test_limit_on_fields_is_the_one_that_is_set_now(run, save, hunter, monkeypatch):
    large = save("large.wsdl", samples.wsdl(samples.request(samples.element("a") * 50)))
    problems = "SELECT problems FROM services"
    hunter.env["WSDLHUNTER_MAX_FIELDS"] = "20"
    hunter.run("import", large)
    assert "fields beyond" in hunter.column(problems)[0]

    del hunter.env["WSDLHUNTER_MAX_FIELDS"]
    hunter.run("import", large)
    assert "fields beyond" not in hunter.column(problems)[0]

    monkeypatch.setenv("WSDLHUNTER_MAX_FIELDS", "20")
    assert "may be incomplete" in run("inspect", 1, "--request", "Get").err


def test_catalog_id_is_a_source_and_has_versions(run, save, hunter):
    hunter.run("import", save("q.wsdl", wsdl(operations=("Get", "List"))))
    [id_] = hunter.column("select id from services")
    assert "only one version" in run("diff", id_).err
    hunter.run("import", save("q.wsdl", wsdl()))
    assert "operation removed" in run("diff", id_, status=1).out
    assert run("diff", id_, "q.wsdl").out == "No changes.\n"
    run("bundle", id_, "copy")
    stored, copied = run("inspect", id_, "copy/service.wsdl", "--json").records
    assert stored["operations"] == copied["operations"] != []
