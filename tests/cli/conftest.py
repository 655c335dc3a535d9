import json
import os
import sys
from types import SimpleNamespace

import pytest

from tests.support.documents import schema
from tests.support.hunter import LOOPBACK
from wsdlhunter.cli.main import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    for name in list(os.environ):
        if name.startswith("WSDLHUNTER_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("WSDLHUNTER_FENCE", LOOPBACK)
    monkeypatch.chdir(tmp_path)

    def command(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["wsdlhunter", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_:
            main()
        out, err = capsys.readouterr()
        assert exit_.value.code == status, out + err
        records = [json.loads(line) for line in out.splitlines()] if "--json" in arguments else None
        return SimpleNamespace(out=out, err=err, records=records)

    return command


@pytest.fixture
def save(tmp_path):
    def write(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return name

    write("types/t.xsd", schema())
    return write
