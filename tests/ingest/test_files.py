import os
import zipfile
from io import BytesIO

import pytest

from tests.support.archives import importing, zipped
from tests.support.documents import schema, wsdl
from wsdlhunter.config import Config
from wsdlhunter.extract.zips import BadZip, Zip
from wsdlhunter.ingest.local import find_file, read_file
from wsdlhunter.wsdl.loading import ClosureBuilder


def closure_of(path):
    root = read_file(path)
    return ClosureBuilder().build(root, lambda url: find_file(url, root.url), web=False)


def opened(body, **settings):
    return Zip(BytesIO(body), "file:///a.zip", Config(**settings))


@pytest.mark.parametrize(
    ("written", "saved"),
    [
        ("../../../types/a.xsd", "types/a.xsd"),
        ("..\\..\\..\\Types\\A.XSD", "types/a.xsd"),
        ("my%20types.xsd", "x/y 100%/z/my types.xsd"),
        ("my types.xsd", "x/y 100%/z/my types.xsd"),
        ("my%20types.xsd", "x/y 100%/z/my%20types.xsd"),
        ("caf\u00e9.xsd", "x/y 100%/z/cafe\u0301.xsd"),
        ("Quotes.svc?xsd=xsd0", "x/y 100%/z/Quotes.svc?xsd=xsd0"),
        ("a.xsd?v=2", "x/y 100%/z/a.xsd"),
    ],
)
def test_an_import_finds_its_file_however_it_is_spelt(desk, written, saved):
    desk.write({"x/y 100%/z/root.wsdl": wsdl(schema_at=written), saved: schema()})

    closure = closure_of(desk.folder / "x/y 100%/z/root.wsdl")

    assert [each.url for each in closure.documents[1:]] == [(desk.folder / saved).as_uri()]


@pytest.mark.parametrize(
    ("written", "reason"),
    [
        ("notes.txt", "not-wsdl"),
        ("pipe", "no such file"),
        (".", "no such file"),
        ("nul%00.xsd", "no such file"),
        ("n" * 300, "no such file"),
        ("\\\\server\\share\\a.xsd", "no such file"),
        ("http://127.0.0.1:1/a.xsd", "not-fetched"),
    ],
)
def test_an_import_reads_only_documents_on_disk(desk, written, reason):
    desk.write({"root.wsdl": wsdl(schema_at=written), "notes.txt": "private"})
    os.mkfifo(desk.folder / "pipe")

    assert [each.reason for each in closure_of(desk.folder / "root.wsdl").missing] == [reason]


def test_command_reports_a_bad_file_and_imports_the_rest(desk):
    desk.write({"in/good.wsdl": wsdl(), "in/cut\x1b[2J.xml": wsdl("Cut")[:400], "in/a.txt": "Hi"})

    result = desk.run("import", "in", "absent.wsdl", status=2)
    lines = desk.records("import", "in/good.wsdl")

    assert "cut short" in result.stderr and "absent.wsdl: no such file" in result.stderr
    assert "\x1b" not in result.stderr and "a.txt" not in result.stderr
    assert "Imported 1 service" in result.stdout and "1 new" in result.stdout
    assert [each["type"] for each in lines] == ["service", "summary"]
    assert (lines[0]["name"], lines[0]["status"]) == ("Quotes", "unchanged")
    assert lines[0]["wsdl_url"] == (desk.folder / "in/good.wsdl").as_uri()


def test_command_fails_when_nothing_is_a_wsdl(desk):
    desk.write({"in/types.xsd": schema()})

    assert "No WSDL was found" in desk.run("import", "in", status=2).stderr


def test_files_are_told_by_content(desk):
    desk.write(
        {
            "in/no-extension": wsdl("Bare"),
            "in/wide.txt": wsdl("Wide").encode("utf-16"),
            "in/licensed.xml": f"<!--{'Terms. ' * 9000}-->{wsdl('Licensed')}",
            os.fsdecode(b"in/caf\xe9 #1?.wsdl"): wsdl("Odd"),
            "in/really-a-zip.dat": zipped({"a": wsdl("Zipped")}),
            "in/quoting.html": f"<html><body><pre>{wsdl('Quoted')}</pre></body></html>",
            "in/._a.wsdl": b"\0\5\x16\7",
            "in/.svn/pristine/a.svn-base": wsdl("Pristine"),
            "in/login.wsdl": "<html>Sign in</html>",
        }
    )

    [problem] = desk.take("in")

    assert set(desk.services()) == {"Bare", "Wide", "Licensed", "Odd", "Zipped"}
    assert problem.source.endswith("login.wsdl") and "<html>" in problem.message


def test_links_neither_loop_nor_duplicate(desk):
    desk.write({"in/z/a.wsdl": wsdl("A"), "linked/b.wsdl": wsdl("B"), "beside.wsdl": wsdl("C")})
    links = {"up": "..", "again": "z", "out": "../linked", "self": "self", "dead": "nowhere"}
    for name, target in links.items():
        (desk.folder / "in" / name).symlink_to(target)
    os.mkfifo(desk.folder / "in/pipe")

    assert desk.take("in", "in/z/a.wsdl") == []
    urls = desk.column("SELECT wsdl_url FROM services ORDER BY name")
    assert urls == [(desk.folder / name).as_uri() for name in ("in/z/a.wsdl", "in/out/b.wsdl")]


@pytest.mark.parametrize("in_zip", [False, True])
def test_an_imported_wsdl_is_part_of_its_root(desk, in_zip):
    files = {
        "a-part.wsdl": importing(),
        "b-root.wsdl": importing("A-PART.wsdl", service="Root"),
        "c-ring.wsdl": importing("d-ring.wsdl"),
        "d-ring.wsdl": importing("c-ring.wsdl", service="Ring"),
        "e-self.wsdl": importing("e-self.wsdl"),
    }
    desk.write({"in/a.zip": zipped(files)} if in_zip else {f"in/{n}": b for n, b in files.items()})

    desk.take("in")

    roots = [url.rpartition("/")[2] for url in desk.column("SELECT wsdl_url FROM services")]
    assert sorted(roots) == ["b-root.wsdl", "d-ring.wsdl", "e-self.wsdl"]


def test_a_root_that_a_new_file_imports_becomes_part_of_it(desk):
    desk.write({"in/interface.wsdl": importing()})
    desk.take("in")
    desk.write({"in/service.wsdl": importing("interface.wsdl", service="Root")})

    desk.take("in")

    assert desk.services() == {"Root": True}
    assert desk.column("SELECT count(*) FROM documents") == [2]


def test_importing_again_adds_a_version_only_for_a_change(desk_on_each_database):
    desk = desk_on_each_database
    desk.write({"a.wsdl": wsdl(schema_at="a.xsd"), "a.xsd": schema()})

    def statuses():
        # The folder holds the catalog and its bundles too.
        return [(each.id, each.status) for each in desk.events(".") if hasattr(each, "status")]

    [(number, first)], again = statuses(), statuses()
    desk.write({"a.xsd": schema(field_type="int")})

    assert (first, again, statuses()) == ("new", [(number, "unchanged")], [(number, "changed")])
    assert desk.column("SELECT count(*) FROM versions") == [2]
    assert len(list(desk.files.glob("*/*/service.wsdl"))) == 1


def test_imports_stay_inside_a_zip(desk):
    outside = desk.folder / "outside.xsd"
    members = {
        "wsdl\\inside.wsdl": wsdl("Inside", schema_at="../XSD/my types.xsd"),
        "xsd\\My Types.xsd": schema(),
        "up.wsdl": wsdl("Up", schema_at="../outside.xsd"),
        "absolute.wsdl": wsdl("Absolute", schema_at=outside.as_uri()),
        "../../leaving.wsdl": wsdl("Leaving"),
        "__MACOSX/._up.wsdl": b"\0\5",
        "app.war": zipped(
            {"WEB-INF/a.wsdl": wsdl("Nested", schema_at="a.xsd"), "WEB-INF/a.xsd": schema()}
        ),
    }
    desk.write({"a.zip": zipped(members), "outside.xsd": schema()})

    problems = desk.take("a.zip")

    assert desk.services() == {
        "Inside": True,
        "Up": False,
        "Absolute": False,
        "Leaving": True,
        "Nested": True,
    }
    assert [each.severity for each in problems] == ["warning", "warning"]
    assert desk.column("SELECT wsdl_url FROM services WHERE name = 'Leaving'") == [
        (desk.folder / "a.zip").as_uri() + "!/leaving.wsdl"
    ]


@pytest.mark.parametrize("codec", ["utf-8", "gbk", "shift_jis"])
def test_names_in_a_code_page_are_found(codec):
    folder, name = "文字".encode(codec), "型式".encode(codec)
    stand_ins = {b"F" * len(folder): folder, b"N" * len(name): name}
    ascii_folder, ascii_name = (each.decode() for each in stand_ins)
    body = zipped(
        {
            f"{ascii_folder}/a": wsdl(schema_at="型式.xsd"),
            f"{ascii_folder}/{ascii_name}.xsd": schema(),
        }
    )
    for stand_in, real in stand_ins.items():
        body = body.replace(stand_in, real)

    archive = opened(body)

    assert ClosureBuilder().build(archive.read(*archive.roots), archive.find, web=False).complete


def test_a_locked_or_damaged_member_spares_the_others():
    body = bytearray(
        zipped(
            {"locked.wsdl": wsdl(), "bad.wsdl": wsdl("Rotten"), "good.wsdl": wsdl()},
            zipfile.ZIP_STORED,
        )
    )
    body[body.index(b"PK\1\2") + 8] |= 1

    archive = opened(bytes(body).replace(b"Rotten", b"rotten"))

    assert archive.roots == ["file:///a.zip!/good.wsdl"]
    assert [each.reason for each in archive.problems.values()] == ["encrypted", "bad-zip"]


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_zip_bomb_is_refused_by_name(method):
    body = zipped({"a.wsdl": wsdl() + " " * 300_000}, method)

    assert len(opened(body).roots) == 1
    with pytest.raises(BadZip, match="WSDLHUNTER_MAX_ZIP_BYTES"):
        opened(zipped({"inner.zip": body}), max_zip_bytes=200_000)


def test_a_zip_with_too_many_members_or_no_end_is_one_error(desk):
    many = zipped({f"{number}.wsdl": wsdl() for number in range(4)})
    desk.write({"in/cut.zip": many[:-40], "in/many.zip": many, "in/z.wsdl": wsdl()})

    cut, crowded = desk.take("in", max_zip_members=3)

    assert "damaged or cut short" in cut.message and "MAX_ZIP_MEMBERS" in crowded.message
    assert desk.services() == {"Quotes": True}


def test_a_document_over_the_limit_names_the_setting(desk):
    desk.write({"in/large.xml": wsdl() + " " * 9000, "in/data.xml": "<a>" + " " * 9000 + "</a>"})

    [problem] = desk.take("in", max_document_bytes=8000)

    assert problem.source.endswith("large.xml") and "MAX_DOCUMENT_BYTES" in problem.message


def test_any_import_writes_the_first_releases_bundles_again(desk):
    desk.write({"a.wsdl": wsdl("Old"), "b.wsdl": wsdl("New")})
    desk.take("a.wsdl")
    [root] = desk.files.rglob("service.wsdl")
    current = root.read_bytes()
    root.write_bytes(current.replace(b"bundle v2", b"bundle"))

    desk.take("b.wsdl")

    assert root.read_bytes() == current
