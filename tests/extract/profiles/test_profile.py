import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from wsdlhunter.errors import UserError
from wsdlhunter.extract.profiles import overrides, schema, table
from wsdlhunter.extract.profiles.loading import builtin_profiles, load_profile, matching_profile
from wsdlhunter.extract.registry import read_page
from wsdlhunter.urls import url_key

PROJECT = Path(__file__).parents[3]
DOCS = (PROJECT / "docs/profiles.md").read_text("utf-8")
SHELF = (PROJECT / "wsdlhunter/profiles/category-tree.toml").read_text("utf-8")
_, EXTENSION, *_ = re.findall(r"```toml\n(.*?)```", DOCS, re.DOTALL)
[OVERRIDE] = re.findall(r"```python\n(.*?)```", DOCS, re.DOTALL)


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8", python=None):
        if python:
            (tmp_path / "shelf.py").write_text(python)
            text = f'python = "shelf.py"\n{text}'
        (tmp_path / "shelf.toml").write_bytes(text.encode(encoding))
        return load_profile(str(tmp_path / "shelf.toml"))

    return load


def test_every_builtin_profile_loads():
    names = [load_profile(name).name for name in builtin_profiles()]
    assert names == ["apicurio", "category-tree", "ckan", "seekda"]


def test_builtin_profile_and_sample_load_from_a_zipped_package(tmp_path):
    with zipfile.ZipFile(tmp_path / "project.egg", "w") as egg:
        for path in (PROJECT / "wsdlhunter").rglob("*"):
            if path.suffix in (".py", ".toml"):
                egg.write(path, path.relative_to(PROJECT))
    script = """import sys; sys.path.insert(0, "project.egg")
from wsdlhunter.extract.profiles import loading as profile
from wsdlhunter.sample.shipped import shipped_registry
assert "project.egg" in profile.__file__
assert profile.load_profile("seekda") and shipped_registry()"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


@pytest.mark.parametrize(
    ("path", "name"),
    [("/providers", "seekda"), ("/providers/a/B", "seekda"), ("/", None), ("/a/providers", None)],
)
def test_seekda_claims_only_its_own_paths(path, name):
    assert matching_profile(f"https://r.test{path}") == name


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_profile_means_the_same_however_it_is_saved(load, encoding):
    text = f'name = "Größe"\n{SHELF}'
    saved = load("# note\r\n" + text.replace("\n", "\r\n"), encoding)
    assert (saved.name, saved.fingerprint) == ("Größe", load(text).fingerprint)


def test_fingerprint_follows_the_rules_and_the_python(load):
    profiles = [load(SHELF), load(SHELF.replace("h1", "h2")), load(SHELF, python=OVERRIDE)]
    profiles.append(load(SHELF, python=OVERRIDE.replace("?wsdl", "?WSDL")))
    assert len({profile.fingerprint for profile in profiles}) == 4


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("next =", "nxet =", 'pages.category.nxet is not a known key. Did you mean "next"?'),
        ("wsdl_url =", "wsdlurl =", 'Did you mean "wsdl_url"?'),
        ("wsdl_url =", "tags =", "pages.service.fields.wsdl_url is missing"),
        ('to = "service"', 'to = "servce"', 'links[2].to cannot be "servce". Did you mean'),
        (', to = "service"', "", "links[2].to is missing"),
        (r"\d+'", "('", "pages.service.url is not a regular expression"),
        ("'^/service", "'https://r.test/service", "Leave out the scheme and host"),
        ('"a.older, a[rel~=next]"', '"a["', "pages.category.next is not valid CSS"),
        ('"a.older, a[rel~=next]"', '"//a["', "pages.category.next is not valid XPath"),
        ('"a.older, a[rel~=next]"', "3", "pages.category.next must be some text"),
        ('"h1"', "{ pattern = 'x' }", "fields.name must say where to look"),
        ('"h1"', "“h1”", "straight quotes"),
        (r"'^/service/\d+'", r'"^/service/\d+"', "single quotes"),
        ('record = "listing"', "", 'needs record = "listing"'),
        ('name = "h1"', 'date_order = "dmy"', "Move it above"),
        ("start =", 'extends = "shelf.toml"\nstart =', "extends leads back"),
        ("start =", 'python = "gone.py"\nstart =', "gone.py, which is not a file"),
    ],
)
def test_mistake_is_reported_with_its_file_and_key(load, old, new, message):
    with pytest.raises(UserError, match=r"shelf\.toml") as caught:
        load(SHELF.replace(old, new))
    assert message in str(caught.value)


def test_misspelt_profile_name_gets_a_suggestion():
    with pytest.raises(UserError, match='Did you mean "seekda"'):
        load_profile("sekda")


def test_extending_replaces_only_the_given_keys(load):
    body = b"<dt>About<dd>Tides<dt>Monitored since<dd>01/02/2008"
    profile = load(EXTENSION)
    [found] = read_page(profile, "http://r.test/providers/a/B", body).listings
    assert (profile.name, found.name, found.description) == ("shelf", "B", "Tides")
    assert found.monitored_since.isoformat() == "2008-02-01"


def test_category_path_is_handed_down_the_tree_and_across_pages(load):
    profile, url, context, page_type = load(SHELF), "http://r.test/", None, None
    for html in (
        '<ul class="subcategories"><li><a href="/category/maps">Maps</a></ul>',
        '<ul class="subcategories"><li><a href="/category/routing">Routing</a></ul>',
        '<a class="older" href="?page=2">Older</a>',
        '<table class="services"><tr><td><a href="/service/7">Router</a></table>',
    ):
        [link] = read_page(profile, url, html.encode(), "", context, page_type).links
        url, context, page_type = link.url, link.context, link.page_type
    body = b'<h1>Router</h1><a class="download" href="/7.wsdl">Get</a>'
    [found] = read_page(profile, url, body, "", context, page_type).listings
    assert (found.category, found.wsdl_url) == ("Maps / Routing", "http://r.test/7.wsdl")


def test_rows_give_several_listings_from_one_page(load):
    profile = load("""start = "index"
        [pages.index]
        record = "listing"
        rows = "tr"
        fields = { name = "./td[1]", wsdl_url = "a::attr(href)" }""")
    rows = "".join(f'<tr><td>{name}<td><a href="/{name}?wsdl">x</a>' for name in "AB")
    page = read_page(profile, "http://r.test/", f"<table><tr><th>Name{rows}</table>".encode())
    assert [found.name for found in page.listings] == ["A", "B"]
    assert len({url_key(found.url) for found in page.listings}) == 2


def test_python_overrides_a_step(load):
    body = b"<dt>Endpoint</dt><dd>http://a.example/x</dd>"
    page = read_page(load(SHELF, python=OVERRIDE), "http://r.test/service/1", body)
    assert page.listings[0].wsdl_url == "http://a.example/x?wsdl"


@pytest.mark.parametrize(
    ("python", "message"),
    [
        ("def links(page, links):\n    return 1 / 0", r"shelf\.py, line 2: links\(\) failed"),
        ("def links(page, links): pass", "returned None"),
        ("def links(", "cannot be loaded"),
        ("def link(page, links): pass", "overrides nothing"),
    ],
)
def test_faulty_override_is_reported_in_its_own_terms(load, python, message):
    with pytest.raises(UserError, match=message):
        read_page(load(SHELF, python=python), "http://r.test/", b"")


def test_every_key_and_step_is_documented():
    keys = table.PROFILE_KEYS + schema.PAGE_KEYS + schema.LINK_KEYS + schema.SOURCE_KEYS
    keys += schema.PAGING_KEYS + schema.ENTRY_KEYS + schema.IMPORTS_KEYS
    first_column = " ".join(re.findall(r"^\| (`.*?) \|", DOCS, re.MULTILINE))
    documented = set(re.findall(r"`([\w-]+)", first_column))
    assert {*keys, *schema.FIELDS, *overrides.STEPS, *builtin_profiles()} == documented
