import ssl
from datetime import UTC, datetime

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.serialization import pkcs12

from tests.support.secured import CA, CERTIFICATE, ca_file, stranger, tls
from wsdlhunter.errors import UserError

pytestmark = pytest.mark.filterwarnings("ignore:ssl.TLSVersion:DeprecationWarning")


def old(version, ciphers="ALL", certificate=CERTIFICATE):
    context = tls(certificate)
    context.set_ciphers(ciphers + ":@SECLEVEL=0")
    context.minimum_version = context.maximum_version = ssl.TLSVersion[version]
    return context


def self_signed():
    own = trustme.CA()
    return trustme.LeafCert(own.private_key_pem.bytes(), own.cert_pem.bytes(), [])


def expired():
    start, end = (datetime(year, 1, 1, tzinfo=UTC) for year in (2010, 2011))
    return CA.issue_cert("127.0.0.1", not_before=start, not_after=end)


@pytest.mark.parametrize(
    ("server", "note"),
    [
        (tls, ""),
        (lambda: tls(self_signed()), "TLS: unverified (self-signed certificate)"),
        (lambda: tls(stranger()), "TLS: unverified (unable to get local issuer certificate)"),
        (lambda: tls(expired()), "TLS: unverified (certificate has expired)"),
        (lambda: tls(CA.issue_cert("a.example")), "TLS: unverified (certificate of another host)"),
        (lambda: old("TLSv1"), "TLS: old protocol TLSv1"),
        (lambda: old("TLSv1_1"), "TLS: old protocol TLSv1.1"),
        (
            lambda: old("TLSv1_2", "ECDHE-ECDSA-CAMELLIA128-SHA256"),
            "TLS: weak cipher ECDHE-ECDSA-CAMELLIA128-SHA256",
        ),
        (
            lambda: old("TLSv1", certificate=expired()),
            "TLS: unverified (certificate has expired), old protocol TLSv1",
        ),
    ],
)
def test_poor_tls_is_read_and_noted(network, tmp_path, server, note):
    web, user = network.serve(server()), network.user(ca_file=ca_file(tmp_path))
    web.fallback = "here"
    first = user.fetch(web.url + "/")
    connections = len(network.attempts)
    second = user.fetch(web.url + "/")
    assert (first.body, first.tls, second.tls) == (b"here", note, note)
    assert len(network.attempts) == connections


def test_scrapys_setting_to_verify_keeps_its_meaning(network):
    web = network.serve(tls(stranger()))
    assert network.user(verify=True).failure(web.url + "/").reason == "tls"
    assert web.seen == []


def test_plain_http_on_an_https_port_is_a_tls_failure(network):
    web = network.serve()
    url = web.url.replace("http:", "https:")
    assert network.user(connect_timeout=2).failure(url + "/").reason in ("tls", "timeout")


@pytest.mark.parametrize(
    "saved",
    [
        lambda pem: ssl.PEM_cert_to_DER_cert(pem),
        lambda pem: f"Société CA\n{pem}".replace("\n", "\r\n").encode("utf-8-sig"),
        lambda pem: pem.encode("utf-16"),
        lambda pem: CERTIFICATE.cert_chain_pems[0].bytes(),
    ],
)
def test_ca_file_however_it_was_saved(network, tmp_path, saved):
    (file := tmp_path / "ca.cer").write_bytes(saved(CA.cert_pem.bytes().decode()))
    assert network.user(ca_file=str(file)).fetch(network.serve(tls()).url + "/").tls == ""


@pytest.mark.parametrize(("content", "cause"), [(None, "cannot be read"), ("", "no certificate")])
def test_a_bad_ca_file_stops_at_once(network, tmp_path, content, cause):
    if content is not None:
        (tmp_path / "ca.pem").write_text(content)
    with pytest.raises(UserError, match=f"WSDLHUNTER_CA_FILE.*{cause}"):
        network.user(ca_file=str(tmp_path / "ca.pem"))


@pytest.fixture
def with_certificate(network, tmp_path):
    mine = CA.issue_cert("me@corp.example")
    key = serialization.load_pem_private_key(mine.private_key_pem.bytes(), None)
    chain, locked = mine.cert_chain_pems[0].bytes(), serialization.BestAvailableEncryption(b"pw")
    files = {
        "both.pem": mine.private_key_and_cert_chain_pem.bytes(),
        "me.crt": chain,
        "me.key": key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, locked
        ),
        "me.pfx": pkcs12.serialize_key_and_certificates(
            b"me", key, x509.load_pem_x509_certificate(chain), None, locked
        ),
    }
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)

    def user(keys, trusting=True):
        (file := tmp_path / "credentials.toml").write_text(f'["127.0.0.1:*"]\n{keys}')
        return network.user(credentials=str(file), ca_file=ca_file(tmp_path) if trusting else "")

    return user


@pytest.mark.parametrize(
    "keys",
    [
        "certificate = 'both.pem'",
        "certificate = 'me.crt'\nkey = 'me.key'\nkey_password = 'pw'",
        "certificate = 'me.pfx'\nkey_password = 'pw'",
    ],
)
def test_client_certificate_gets_in(network, with_certificate, keys):
    web = network.serve(tls(wants_client=True))
    web.fallback = "welcome"
    assert with_certificate(keys).fetch(web.url + "/").body == b"welcome"


def test_client_certificate_is_shown_to_no_other_host_and_no_unverified_one(
    network, with_certificate
):
    context = tls(wants_client=True)
    context.verify_mode = ssl.CERT_OPTIONAL
    web = network.serve(context)
    web.fallback = lambda handler: "shown" if handler.connection.getpeercert() else "not shown"
    user = with_certificate("certificate = 'both.pem'")
    assert user.fetch(web.url + "/").body == b"shown"
    assert user.fetch(f"https://localhost:{web.server_port}/").body == b"not shown"
    wary = with_certificate("certificate = 'both.pem'", trusting=False)
    assert wary.fetch(web.url + "/").body == b"not shown"


def test_a_host_that_wants_a_certificate_says_so(network, tmp_path):
    context = tls(wants_client=True)
    web = network.serve(context)
    outcome = network.user(ca_file=ca_file(tmp_path)).failure(web.url + "/")
    # The server may hang up before its alert has been read.
    assert outcome.reason == "connection" or "wants a client certificate" in outcome.detail
    assert web.seen == []


@pytest.mark.parametrize(
    "keys",
    [
        "certificate = 'me.crt'",
        "certificate = 'me.crt'\nkey = 'me.key'",
        "certificate = 'me.pfx'\nkey_password = 'wrong'",
        "certificate = 'absent.pem'",
    ],
)
def test_an_unusable_client_certificate_stops_at_once(with_certificate, keys):
    with pytest.raises(UserError, match=r"key_password|cannot be read"):
        with_certificate(keys)
