import pytest
from openpyxl import Workbook

from wsdlhunter.errors import UserError
from wsdlhunter.extract.seeds.start_urls import load_seeds
from wsdlhunter.items import SeedFacts

BOTH = ["https://erp.corp.example/", "http://hr.corp.example:8080/ws?a=1,2"]
ERP, HR = "erp.corp.example", BOTH[1]


@pytest.fixture
def load(tmp_path):
    def read(content, encoding="utf-8"):
        path = tmp_path / "seeds"
        path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
        return load_seeds(str(path))

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        f"{ERP}\n{HR}",
        f"# Zürich\r\n\r\n  {ERP}  # old\r\n{HR}\r\n",
        f"Hostname\r{ERP}\r{HR}\r",
        f"Servers in Zürich;;\n;;\nSystem;URL;Owner\nERP;{ERP};j.smith\nHR;{HR};a@corp.example\n",
        f'ERP,{ERP},j.smith,1.2\nHR,"{HR}",k.lee,3.4\n',
        f"sep=|\nWiki link|Host\nhttps://wiki.example/|{ERP}\n|{HR}\n",
        f'Name\tAddress\n19" rack\t{ERP}\nHR\t{HR}\n',
    ],
)
def test_finds_the_addresses_however_the_file_was_saved(load, text, encoding):
    file = load(text, encoding)
    assert [(row.url, row.bare) for row in file.rows] == [(BOTH[0], True), (HR, False)]
    assert not file.skipped


def test_reports_rows_without_an_address_by_their_number(load):
    file = load(f"Host\n{ERP}\n\nTBD\nann@corp.example\nftp://me:secret@old.example\nb.example\n")
    assert [row.row for row in file.rows] == [2, 7]
    assert [row.row for row in file.skipped] == [4, 5, 6]
    assert "secret" not in repr(file)


def test_short_names_and_a_port_column(load):
    file = load("Server,Port\nbilling,8443.0\nerp01,\n")
    assert [row.url for row in file.rows] == ["https://billing:8443/", "https://erp01/"]


def test_reads_every_sheet_of_a_workbook_and_its_hyperlinks(tmp_path):
    book = Workbook()
    for row in (["Inventory"], [], ["System", "URL"], ["ERP", ERP], ["HR", "open"], ["Old", None]):
        book.active.append(row)
    book.active["B5"].hyperlink = HR
    book.create_sheet("More").append(['=HYPERLINK("https://crm.corp.example/", "CRM")'])
    book.save(path := tmp_path / "hosts.xlsx")

    file = load_seeds(str(path))

    assert [row.url for row in file.rows] == [*BOTH, "https://crm.corp.example/"]
    assert list(map(str, file.skipped)) == ["row 6 of sheet Sheet ('Old')"]


def test_the_digest_follows_the_addresses_and_not_the_encoding(load):
    assert load(ERP).digest == load(ERP + "\r\n", "utf-16").digest != load(HR).digest


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "holds an address"),
        (b"Host,Owner\n", "holds an address"),
        (b"\xd0\xcf\x11\xe0rest", "Save it as .xlsx"),
        (b'10.1.1.9 - - [02/Mar/2026:08:00:00 +0000] "GET / HTTP/1.1" 200 5', "an access log"),
        (b"PK\x03\x04rest", "damaged"),
    ],
)
def test_a_useless_file_is_refused_with_the_cause(load, content, message):
    with pytest.raises(UserError, match=message):
        load(content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UserError, match=r"nowhere\.csv"):
        load_seeds(str(tmp_path / "nowhere.csv"))


@pytest.mark.parametrize(
    ("text", "hosts", "skipped"),
    [
        ("Name;Notes\nBilling;a.example", "a.example", [1]),
        ("Name,Host\nWeb server,web01\nBilling,b.example", "web01 b.example", []),
        ("a.example,see http://wiki.example/x\nb.example,fine", "a.example b.example", []),
        ("10.0.0.0/24\n10.0.1.1", "10.0.1.1", [1]),
    ],
)
def test_headings_notes_and_ranges_are_not_taken_for_hosts(tmp_path, text, hosts, skipped):
    (path := tmp_path / "seeds.csv").write_text(text)
    file = load_seeds(str(path))
    assert [row.url for row in file.rows] == [f"https://{host}/" for host in hosts.split()]
    assert [each.row for each in file.skipped] == skipped


@pytest.mark.parametrize(
    ("text", "hosts", "skipped"),
    [
        ("erp01\ncrm02\ndns\nbilling.example", "erp01 crm02 dns billing.example", []),
        ("erp\ncrm\nserver\nbilling.example", "erp crm server billing.example", []),
        ("dns\nerp01\ncrm02", "dns erp01 crm02", []),
        ("server\nerp01\ncrm02", "erp01 crm02", [1]),
        ("Hosts\nerp01\nDNS\nb.example", "erp01 dns b.example", []),
        ("erp01\ncrm02\nHost\nb.example", "erp01 crm02 b.example", [3]),
        ("ERP\nHost\nb.example", "b.example", [1]),
        ("erp01\nName,Host\nBilling,b.example", "erp01 b.example", []),
        ("erp01,Sales\ndns,Network\nb.example,Sales", "erp01 dns b.example", []),
        ("Host,Owner\nerp01,Sales\nHost,Owner\nb.example,HR", "erp01 b.example", []),
    ],
)
def test_a_row_that_looks_like_a_heading_hides_no_host(load, text, hosts, skipped):
    file = load(text)
    assert [row.url for row in file.rows] == [f"https://{host}/" for host in hosts.split()]
    assert [each.row for each in file.skipped] == skipped


@pytest.mark.parametrize(
    "headings",
    [
        "System;Host;Team;Business owner;Env;Password",
        "System;Endpunkt;Team;Owner;Umgebung;Kennwort",
        "System;Name;Team;ServiceOwner;environment;apiKey",
    ],
)
def test_the_other_columns_are_kept_but_for_secrets(load, headings):
    file = load(f"{headings}\nERP;{ERP};Blue;Finance;prod;hunter2\nHR;{HR};;;;\nOld;;;;;hunter2")
    assert [row.facts for row in file.rows] == [
        SeedFacts("Finance", "prod", {"System": "ERP", "Team": "Blue"}),
        SeedFacts(None, None, {"System": "HR"}),
    ]
    assert "hunter2" not in repr(file)
