"""The manual's own commands print what its pages show."""

import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.support.hunter import BIN, PROJECT
from tests.support.manual import Reader, matches

PAGES = sorted((PROJECT / "docs/tutorials").glob("*.md"))
PAGES += [
    PROJECT / "docs" / f"{name}.md"
    for name in (
        *("access", "archives", "commands", "gaps", "import", "listings", "operations"),
        *("profiles", "search", "settings", "site", "spiders", "usages", "views", "wsdl"),
    )
]


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_page_can_be_followed(hunter, page):
    Reader(hunter).follow(page)


@pytest.mark.slow
def test_the_example_of_a_test_passes(hunter, web):
    [source] = re.findall(r"(?s)```python\n(.*?)```", (PROJECT / "CONTRIBUTING.md").read_text())
    exec(source, names := {})
    names["test_a_linked_wsdl_becomes_a_service"](hunter, web)


@pytest.mark.slow
def test_a_wheel_has_every_file_and_can_run_a_tutorial(hunter, tmp_path_factory):
    source, installed = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("installed")
    junk = shutil.ignore_patterns("__pycache__")
    shutil.copytree(PROJECT / "wsdlhunter", source / "wsdlhunter", ignore=junk)
    files = {path.relative_to(source).as_posix() for path in source.rglob("*") if path.is_file()}
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(PROJECT / name, source)
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        assert files - set(wheel.namelist()) == set()
        wheel.extractall(installed)

    hunter.env["PYTHONPATH"] = str(installed)
    place = hunter.spawn(BIN / "python", "-c", "import wsdlhunter; print(wsdlhunter.__file__)")
    assert place.finish().startswith(str(installed))
    Reader(hunter).follow("docs/tutorials/intranet.md")


@pytest.mark.parametrize(
    ("shown", "printed", "same"),
    [
        ("Id  Name\n──\n3   Fax\n", "Id Name \n─────\n12 Fax\n", True),
        ("a ...\n...\nz\n", "a b\nc\nd\nz\n", True),
        ("3 services.\n", "4 services.\n", False),
        ("a\n", "a\nWarning\n", False),
        ("a ...\n", "a b\nWarning\n", False),
        ("", "Error\n", False),
    ],
)
def test_only_what_varies_is_overlooked(shown, printed, same):
    assert matches(shown, printed) == same
