"""What a missing import holds is shown as unknown, never as empty."""

from typer.testing import CliRunner

from tests.ingest.conftest import Desk
from tests.support.serving import page, texts, visitor
from tests.wsdl.samples import BINDING, PORT_TYPE, SERVICE, definitions
from wsdlhunter.cli.main import build

LOST = '<import namespace="urn:t" location="lost.wsdl"/>'


def test_pages_and_the_terminal_say_unknown(tmp_path):
    with Desk(tmp_path) as desk:
        for name, left in (("messages.wsdl", PORT_TYPE + BINDING), ("port-type.wsdl", "")):
            desk.write({name: definitions(LOST + left + SERVICE)})
            desk.take(name)
        with visitor(desk) as client:
            shown = [texts(page(client, f"/services/{n}"), "#operations")[0] for n in (1, 2)]
    for arguments in (
        ["show", "1", "--operation", "Get"],
        ["show", "2"],
        ["inspect", "1", "--fields"],
        ["inspect", "2"],
    ):
        result = CliRunner().invoke(build(arguments[0]), [*arguments, "--db", desk.db])
        shown.append(result.stdout)
    for text in shown:
        assert "unknown: " in text
        assert not any(words in text for words in ("No fields", "declares none", "0 operations"))
