"""Work that many services share is done once."""

import sys
from collections import Counter

import pytest

from tests.support.documents import schema, wsdl
from tests.support.growth import large_schema, with_services
from tests.support.visits import job_of, night
from wsdlhunter import files
from wsdlhunter.catalog.recording import roots
from wsdlhunter.wsdl import loading
from wsdlhunter.wsdl.diff.services import _Interfaces


@pytest.fixture
def parsed(monkeypatch):
    counts, parse = Counter(), loading.parse

    def counting(body, url, *rest):
        counts[url.rpartition("/")[2]] += 1
        return parse(body, url, *rest)

    monkeypatch.setattr(loading, "parse", counting)
    return counts


def test_change_to_many_services_is_compared_once_and_before_the_write(hunter, parsed, monkeypatch):
    night(job := job_of(hunter, "/a.wsdl"), {"/a.wsdl": with_services(30)})
    parsed.clear()
    steps, operations, record = [], _Interfaces.operations, roots.record
    monkeypatch.setattr(
        _Interfaces, "operations", lambda *a, **k: steps.append("compare") or operations(*a, **k)
    )
    monkeypatch.setattr(roots, "record", lambda *a: steps.append(dict(parsed)) or record(*a))

    night(job, {"/a.wsdl": with_services(30, field_type="int")})

    assert steps == ["compare", {"a.wsdl": 2}]
    assert parsed == {"a.wsdl": 2}
    assert hunter.column("SELECT count(DISTINCT service_id) FROM changes") == [30]


@pytest.mark.slow
def test_large_schema_is_parsed_once_and_each_bundle_has_its_own_file(hunter, parsed):
    imports = '<import namespace="urn:other" schemaLocation="other.xsd"/>'
    large = large_schema(4_300_000).replace("<complexType", imports + "<complexType", 1)
    other = schema().replace("urn:types", "urn:other")
    site = {f"/{name}.wsdl": wsdl(name, schema_at="t.xsd") for name in "ABC"}
    # Here another import takes the name other.xsd first, so the large file has to differ.
    first = '<import namespace="urn:third" schemaLocation="c/other.xsd"/><import'
    site["/C.wsdl"] = site["/C.wsdl"].replace("<import", first, 1)
    site["/c/other.xsd"] = schema().replace("urn:types", "urn:third")

    night(job_of(hunter), site | {"/": [*site][:3], "/t.xsd": large, "/other.xsd": other})

    assert parsed["t.xsd"] == 1
    a, b, c = sorted(hunter.files.rglob("t.xsd"))
    assert b'"other-2.xsd"' in c.read_bytes()
    assert a.read_bytes() == (whole := b.read_bytes())
    a.write_text("edited")
    assert b.read_bytes() == whole


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux clones files")
def test_equal_file_is_cloned_unless_the_first_has_been_edited(tmp_path, monkeypatch):
    import fcntl
    import os

    clones, data, requests = files.Clones(), os.urandom(100_000), []

    def ioctl(target, request, source):
        requests.append(request)
        os.sendfile(target.fileno(), source, 0, 2 * len(data))

    monkeypatch.setattr(fcntl, "ioctl", ioctl)
    for folder in "abc":
        files.write_files(tmp_path / folder, {"t.xsd": data}, "t.xsd", clones)
        assert (tmp_path / folder / "t.xsd").read_bytes() == data
        if folder == "b":
            (tmp_path / "b" / "t.xsd").write_text("edited")

    assert len(requests) == 2
