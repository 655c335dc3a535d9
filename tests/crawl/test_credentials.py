"""One crawl at DEBUG, with WARC output, over hosts that each let a client in another way."""

import gzip
from base64 import b64encode
from contextlib import ExitStack

import pytest

from tests.support.documents import Registry, schema, wsdl
from tests.support.hunter import Hunter
from tests.support.replay import warc_responses
from tests.support.secured import Ntlm, behind_header, ca_file, stranger, tls
from tests.support.web import Web, redirect, xml

TYPED = "Basic " + b64encode(b"ann:s3cret-typed").decode()
PROXY = "Basic " + b64encode(b"me:s3cret-proxy").decode()


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    folder = tmp_path_factory.mktemp("access")
    with ExitStack() as stack:
        hunter = stack.enter_context(Hunter(folder))
        (folder / "accounts").write_text("CORP:ann:s3cret-ntlm\n")
        stack.enter_context(pytest.MonkeyPatch.context()).setenv(
            "NTLM_USER_FILE", str(folder / "accounts")
        )
        contexts = [tls(), tls(), tls(), tls(stranger()), tls(stranger()), None]
        home, windows, api, untrusted, shabby, plain = (
            stack.enter_context(Web(tls=each)) for each in contexts
        )
        registry, ntlm = Registry(home), Ntlm()

        root = xml(wsdl("Windows", schema_at="a.xsd"), **{"Set-Cookie": "sid=s3cret-cookie"})
        needs_cookie = behind_header("Cookie", "sid=s3cret-cookie", xml(schema()))
        windows.routes["/?wsdl"] = ntlm.guard(root)
        windows.routes["/a.xsd"] = lambda handler: ntlm.guard(needs_cookie(handler))(handler)
        api.routes["/?wsdl"] = behind_header("X-Key", "s3cret-key", redirect(plain.url + "/api"))
        untrusted.routes["/?wsdl"] = behind_header("Authorization", "Bearer s3cret-token", "")
        shabby.routes["/?wsdl"] = xml(wsdl("Shabby"))
        baited = plain.url.replace("//", "//bob:s3cret-link@")
        plain.routes["/?wsdl"] = redirect(baited + "/linked")
        plain.routes["/linked"] = xml(wsdl("Linked"))
        plain.routes["/api"] = xml(wsdl("Api"))
        servers = {"Windows": windows, "Api": api, "Untrusted": untrusted, "Shabby": shabby}
        for name, server in servers.items():
            registry.publish(name, at=server.url + "/?wsdl")
        published = plain.url.replace("//", "//bob:in-a-document@")
        registry.publish("Linked", at=published + "/?wsdl")
        registry.publish("Imports", xml(wsdl("Imports", schema_at=published + "/gone.xsd")))
        outside, proxy = stack.enter_context(Web("127.0.0.2")), stack.enter_context(Web())
        registry.publish("LinksOut", at=outside.url + "/?wsdl")
        registry.publish("LeadsOut", redirect(outside.url + "/moved"))
        registry.publish("ImportsOut", xml(wsdl("ImportsOut", schema_at=outside.url + "/a.xsd")))
        far = f"http://127.0.0.3:{proxy.server_port}/?wsdl"
        registry.publish("Proxied", at=far)
        proxy.routes[far] = behind_header("Proxy-Authorization", PROXY, xml(wsdl("Proxied")))
        registry.publish("Local", xml(wsdl("Local", schema_at=(folder / "accounts").as_uri())))
        registry.publish("ToFile", redirect((folder / "accounts").as_uri()))
        for target, reply in home.routes.items():
            home.routes[target] = behind_header("Authorization", TYPED, reply)

        (folder / "credentials.toml").write_text(
            f"[127.0.0.1:{windows.server_port}]\n"
            "username = 'CORP\\ann'\npassword = { env = 'PASSWORD' }\n"
            f"[127.0.0.1:{api.server_port}]\nheaders = {{ X-Key = 's3cret-key' }}\n"
            f"[127.0.0.1:{untrusted.server_port}]\ntoken = 's3cret-token'\n"
        )
        hunter.env |= {"WSDLHUNTER_CREDENTIALS": str(folder / "credentials.toml")}
        hunter.env |= {"WSDLHUNTER_CA_FILE": ca_file(folder), "PASSWORD": "s3cret-ntlm"}
        hunter.env |= {"WSDLHUNTER_WARC": str(folder / "warc")}
        hunter.env |= {"WSDLHUNTER_FENCE": "127.0.0.1,127.0.0.3", "no_proxy": "127.0.0.1,127.0.0.2"}
        hunter.env |= {"http_proxy": proxy.url.replace("//", "//me:s3cret-proxy@")}
        hunter.log = hunter.crawl(
            "seekda-like",
            *("-L", "DEBUG", "-s", 'DEFAULT_REQUEST_HEADERS={"X-Mine": "1"}'),
            url=registry.url.replace("//", "//ann:s3cret-typed@"),
        )
        hunter.servers = servers | {"plain": plain, "outside": outside}
        yield hunter


def detail(crawl, name):
    url = crawl.servers[name].url + "/?wsdl"
    return crawl.column("SELECT detail FROM wh_url WHERE url = :url", url=url)[0]


def test_each_way_in_gives_a_whole_service(crawl):
    whole = crawl.column("SELECT name FROM services WHERE kind = 'service' AND complete")
    assert sorted(whole) == ["Api", "Linked", "Proxied", "Shabby", "Windows"]


def test_a_host_without_credentials_gets_none(crawl):
    names = {name for each in crawl.servers["plain"].seen for name in each.headers}
    assert not names & {"Authorization", "X-Key", "Cookie"}


def test_withheld_credentials_are_explained_in_the_log_and_the_catalog(crawl):
    assert not any("Authorization" in each.headers for each in crawl.servers["Untrusted"].seen)
    assert crawl.log.count("were not sent") == 1
    assert "HTTP 401" in detail(crawl, "Untrusted")
    assert "WSDLHUNTER_CA_FILE" in detail(crawl, "Untrusted")


def test_poor_tls_is_recorded(crawl):
    assert detail(crawl, "Shabby").startswith("TLS: unverified")
    assert detail(crawl, "Windows") is None
    [headers] = crawl.column("SELECT headers FROM wh_url WHERE detail LIKE 'TLS%'")
    assert '"tls"' in headers


def test_file_urls_in_redirects_and_imports_are_not_read(crawl):
    assert crawl.column("SELECT wsdl_error FROM listings WHERE name = 'ToFile'") == ["bad-redirect"]
    assert crawl.column("SELECT url FROM urls WHERE url LIKE 'file%'") == []


def test_no_link_redirect_or_import_leaves_the_fence(crawl):
    outside = crawl.servers["outside"]
    reasons = crawl.column("SELECT reason FROM urls WHERE url LIKE :url", url=outside.url + "%")
    assert (reasons, outside.seen) == (["fence"] * 3, [])


def test_no_secret_is_in_the_log_the_catalog_or_the_warc(crawl):
    written = {path.name: path.read_bytes() for path in crawl.folder.glob("catalog.db*")}
    written["log"] = crawl.log.encode()
    written["warc"] = b"".join(gzip.decompress(p.read_bytes()) for p in crawl.folder.glob("warc/*"))
    for name, data in written.items():
        for secret in (b"s3cret", TYPED[6:].encode(), PROXY[6:].encode(), b"TlRMTVNT"):
            assert secret not in data, (name, data[data.find(secret) - 200 :][:300])
    assert b"X-Mine" not in written["warc"]
    assert b"in-a-document" not in written["warc"] + written["log"]
    assert crawl.servers["Windows"].url + "/a.xsd" in warc_responses(crawl.folder / "warc")


def test_a_password_that_a_document_spells_out_is_in_no_row(crawl):
    assert not any(b"in-a-document" in p.read_bytes() for p in crawl.folder.glob("catalog.db*"))
