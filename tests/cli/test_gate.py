"""`diff` and `changes` as the gate of a build."""

import re
import tomllib

import pytest

from tests.support.documents import wsdl
from tests.support.hunter import BIN, PROJECT
from tests.support.web import Reply, xml
from tests.wsdl import samples
from wsdlhunter.wsdl.diff.services import MAX_CHANGES

OLD = wsdl(operations=("GetQuote", "Put"))
ANSWER = (
    '<element name="GetQuoteResponse"><complexType><sequence>{}</sequence></complexType></element>'
)
OLD = OLD.replace('<element name="GetQuoteResponse" type="string"/>', ANSWER.format("<!---->"))
WARNED = OLD.replace("<!---->", '<element name="bid" type="int" minOccurs="0"/>')
PUT_BROKEN = OLD.replace("urn:Put", "urn:Post")
BOTH = WARNED.replace("urn:Put", "urn:Post")


@pytest.fixture(params=["diff", "changes"])
def judge(request, run, save):
    """Judge OLD against a new version, by either command."""

    def command(new, *options, status=0, old=OLD):
        if request.param == "diff":
            return run(
                "diff", save("old.wsdl", old), save("new.wsdl", new), *options, status=status
            )
        db = ("--db", f"{hash((old, new)):x}.db".lstrip("-"))
        if (old, new) not in imported:
            imported.add((old, new))
            for text in (old, new):
                run("import", save("watched.wsdl", text), *db)
        return run("changes", "--breaking", "--check", *options, *db, status=status)

    imported = set()
    return command


def test_only_the_named_operations_are_judged(judge):
    judge(BOTH, status=1)
    judge(BOTH, "--operation", "GetQuote")
    found = judge(BOTH, "--operation", "GetQuote", "--operation", "Put", "--json", status=1)
    assert found.records[0]["path"] == "Put"
    assert "has an operation 'getQuote'" in judge(BOTH, "--operation", "getQuote", status=2).err


def test_removed_operation_can_still_be_named(judge):
    old, new = wsdl(operations=("Get", "Put")), wsdl()
    assert "operation removed" in judge(new, "--operation", "Put", old=old, status=1).out
    judge(new, "--operation", "Get", old=old)


def test_port_counts_only_for_the_operations_that_it_offers(judge):
    def renamed(text):
        return re.sub(r'\b(Port|B|P|Get)"(?! type="xs)(?!/>)', r'\1Admin"', text)

    kept = samples.wsdl()
    more = renamed(samples.PORT_TYPE + samples.BINDING)
    port = '<port name="Get" binding="t:BAdmin"><soap:address location="http://a.example/"/></port>'
    old = kept.replace("<service", more + "<service").replace("</service>", port + "</service>")
    judge(kept, "--operation", "Get", old=old)
    assert "port removed" in judge(kept, "--operation", "GetAdmin", old=old, status=1).out


def test_warning_fails_only_when_asked(judge):
    judge(WARNED)
    assert "optional field added" in judge(WARNED, "--fail-on", "warning", status=1).out
    judge(wsdl(operations=("Get", "Put")), "--fail-on", "warning", old=wsdl())


def test_accepted_change_passes_and_the_next_one_fails(judge, tmp_path):
    options, file = ("--fail-on", "warning", "--accepted", "ok.toml"), tmp_path / "ok.toml"
    assert "Add --accept" in judge(WARNED, *options, status=2).err
    judge(WARNED, *options, "--accept")
    file.write_text(file.read_text().replace('reason = ""', 'reason = "D\xe9j\xe0 vu"'), "utf-16")
    assert "Passed over 1 change" in judge(WARNED, *options).err
    assert "bid" not in judge(BOTH, *options, status=1).out
    judge(BOTH, *options, "--accept")
    entries = tomllib.loads(file.read_text("utf-8"))["accepted"]
    assert [(each["path"], each["reason"]) for each in entries] == [
        ("Put", ""),
        ("GetQuote/response/bid", "D\xe9j\xe0 vu"),
    ]
    assert "matches no change: warning" in judge(PUT_BROKEN, *options).err
    judge(PUT_BROKEN, *options, "--accept")
    assert "bid" not in file.read_text()


def test_file_that_one_command_wrote_serves_the_other(run, save):
    odd = OLD.replace("urn:Put", "a\\b&quot;&#10;\x7f\u202e")
    for text in (OLD, odd):
        run("import", save("watched.wsdl", text))
    diff = ("diff", save("old.wsdl", OLD), "watched.wsdl")
    for writer, reader in ((diff, ("changes", "--check")), (("changes", "--check"), diff)):
        run(*writer, "--accepted", writer[0], "--accept")
        assert "matches no change" not in run(*reader, "--accepted", writer[0]).err


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("<xml/>", "not TOML"),
        ("[project]", "only [[accepted]]"),
        ("[[accepted]]\npath=1", "entry 1"),
    ],
)
def test_other_file_is_refused_and_left_alone(run, save, tmp_path, text, words):
    old = save("old.wsdl", OLD)
    assert words in run("diff", old, old, "--accepted", save("a", text), "--accept", status=2).err
    assert (tmp_path / "a").read_text() == text


def test_changes_that_were_left_out_cannot_be_accepted(run, save):
    flood = "".join(samples.element(f"x{n}") for n in range(MAX_CHANGES + 1))
    old, new = (samples.wsdl(samples.request(fields)) for fields in ("", flood))
    found = run("diff", save("a", old), save("b", new), "--accepted", "ok", "--accept", status=1)
    assert found.out.count("\n") == 1


def test_import_that_both_sides_lack_is_a_warning(run, save):
    old = save("old.wsdl", wsdl(schema_at="lost.xsd"))
    run("diff", old, old)
    assert "lack lost.xsd" in run("diff", old, old, "--fail-on", "warning", status=1).out


@pytest.mark.slow
def test_recipe_in_the_manual_works(hunter, web):
    page = (PROJECT / "docs" / "ci.md").read_text("utf-8")
    setup, step, accept, _ = re.findall(r"(?s)```sh\n(.*?)```", page)
    [printed] = re.findall(r"(?s)```text\n(.*?)```", page)
    [entry] = re.findall(r"(?s)```toml\n(.*?)reason", page)
    hunter.env["PATH"] = f"{BIN}:{hunter.env['PATH']}"

    def run(script, answer, status=0):
        web.routes["/Quotes.svc?wsdl"] = answer
        script = script.replace("https://partner.example", web.url)
        return hunter.spawn("sh", "-ec", script).finish(status)

    run(setup, xml(OLD))
    run(step, xml(PUT_BROKEN))
    assert run(step, xml(BOTH), 1) == printed
    run(accept, xml(BOTH))
    assert entry in (hunter.folder / "contracts" / "quotes.toml").read_text()
    run(step, xml(BOTH))
    run(step, Reply(status=404), 2)
