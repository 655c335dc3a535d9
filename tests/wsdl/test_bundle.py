import re
import zlib
from pathlib import Path
from xml.etree import ElementTree

import pytest
import zeep

from tests.wsdl.samples import BASE, GET, URL, closure_of, definitions, schema, wsdl
from wsdlhunter.wsdl.bundle import bundle, is_untouched, is_up_to_date
from wsdlhunter.wsdl.closure import gather
from wsdlhunter.wsdl.document import parse


class LocalOnly(zeep.Transport):
    def load(self, url):
        return Path(url).read_bytes()


def include(location):
    return f'<xs:include schemaLocation="{location}"/>'


def test_zeep_loads_the_bundle_offline(tmp_path):
    files = {"a/base.xsd": schema(include("../b/base.xsd")), "b/base.xsd": schema(GET)}
    root = wsdl(include(BASE + "a/base.xsd"))
    for name, content in bundle(closure_of(root, files)).items():
        (tmp_path / name).write_bytes(content)
    client = zeep.Client(str(tmp_path / "service.wsdl"), transport=LocalOnly())
    assert client.create_message(client.service, "Get", "x").findtext(".//{urn:t}Get") == "x"


def test_names_are_safe_and_distinct_on_any_disk():
    paths = ["a.xsd", "A.xsd", "x/a.xsd", "CON.xsd", "%2e%2e%2fup", "q?xsd=1", "天气", "n" * 500]
    files = dict.fromkeys(paths, schema()) | {"Service.wsdl": definitions()}
    names = list(bundle(closure_of(wsdl("".join(map(include, files))), files)))
    assert len({name.lower() for name in names}) == len(files) + 1
    assert all(re.fullmatch(r"[\w-]{1,70}\.(xsd|wsdl)", name, re.ASCII) for name in names)
    assert names[0] == "service.wsdl"
    assert "CON.xsd" not in names


def test_damaged_document_comes_out_as_well_formed_utf8():
    text = '\n<?xml version="1.0" encoding="gb2312"?><!-- Licence -->'
    text += definitions("<documentation>天气 & <x:b/></documentation>")
    [content] = bundle(gather(parse(text.encode("gbk"), URL), None)).values()
    assert ElementTree.fromstring(content)[0].text == "天气 & "
    assert "<!-- Licence -->" in content.decode()


def test_import_of_the_root_points_at_its_new_name():
    files = {"a.wsdl": definitions(f'<import location="{URL}"/>')}
    copies = bundle(closure_of(definitions('<import location="a.wsdl"/>'), files))
    assert b'location="service.wsdl"' in copies["a.wsdl"]


def test_missing_import_keeps_its_absolute_location():
    [content] = bundle(closure_of(wsdl(include("gone.xsd")))).values()
    assert f'schemaLocation="{BASE}gone.xsd"'.encode() in content


@pytest.mark.parametrize("location", ["../a.xsd", "/home/ann/b/a.xsd", "file:///home/ann/b/a.xsd"])
def test_missing_local_import_names_no_path_and_no_other_file(location):
    files = {"file:///home/ann/work/a.xsd": schema()}
    closure = closure_of(
        wsdl(include("a.xsd") + include(location)), files, "file:///home/ann/work/q"
    )
    copies = bundle(closure)
    assert re.findall(rb'schemaLocation="(.*?)"', copies["service.wsdl"]) == [b"a.xsd", b"a-2.xsd"]
    assert list(copies) == ["service.wsdl", "a.xsd"]


def test_bundle_of_the_first_release_is_ours_but_out_of_date(tmp_path):
    root = tmp_path / "service.wsdl"
    assert not is_up_to_date(root)
    root.write_bytes(b"<a/>\n<!-- wsdlhunter bundle %08x -->\n" % zlib.crc32(b"<a/>\n"))
    assert is_untouched(root.read_bytes())
    assert not is_up_to_date(root)
    root.write_bytes(bundle(closure_of(wsdl()))[root.name])
    assert is_up_to_date(root)


def test_complete_bundle_names_nothing_outside_itself():
    imported = '<xs:import namespace="http://www.w3.org/2001/XMLSchema" schemaLocation="?xsd="/>'
    [content] = bundle(closure_of(wsdl(imported))).values()
    assert b"schemaLocation" not in content


def test_bundling_leaves_the_shared_documents_as_they_were():
    closure = closure_of(wsdl(include("x/a.xsd")), {"x/a.xsd": schema()})
    assert bundle(closure) == bundle(closure)
    assert closure.root.tree.find(".//{*}include").get("schemaLocation") == "x/a.xsd"


def test_sound_file_without_imports_keeps_its_layout():
    text = definitions("\r\n\t<documentation><![CDATA[a<b]]></documentation>\r\n")
    [content] = bundle(closure_of(f"<!-- Licence -->\r\n{text}\r\n")).values()
    assert "<!-- Licence -->\n" + text.replace("\r", "") in content.decode()
    assert is_untouched(content)
