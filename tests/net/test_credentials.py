import logging

import pytest

from tests.support.secured import Ntlm, behind_header, ca_file, stranger, tls
from tests.support.web import Reply, redirect

ANN = "username = 'ann'\npassword = 'pä:ss'"
BASIC = "Basic YW5uOnDDpDpzcw=="
WINDOWS = "username = 'CORP\\ann'\npassword = 'hunter2'"


@pytest.fixture
def signed_in(network, tmp_path, monkeypatch):
    (tmp_path / "accounts").write_text("CORP:ann:hunter2\n:bob@corp.example:hunter2\n")
    monkeypatch.setenv("NTLM_USER_FILE", str(tmp_path / "accounts"))

    def user(web, keys, host="127.0.0.1"):
        entry = f'["{host}:{web.server_port}"]\n{keys}'
        return network.user(credentials=entry, ca_file=ca_file(tmp_path))

    return user


def sent(web, name="Authorization"):
    return [each.headers.get(name) for each in web.seen]


@pytest.mark.parametrize(
    ("keys", "name", "value"),
    [
        (ANN, "Authorization", BASIC),
        ("token = 'abc'", "Authorization", "Bearer abc"),
        ("headers = { X-Api-Key = 'k1' }", "X-Api-Key", "k1"),
        ("headers = { Cookie = 'sso=1' }", "Cookie", "sso=1"),
    ],
)
def test_credentials_reach_their_host_and_follow_no_redirect(network, signed_in, keys, name, value):
    web, other_port = network.serve(tls()), network.serve(tls())
    web.routes["/"] = behind_header(name, value, redirect(other_port.url + "/"))
    other_port.routes["/"] = redirect(f"https://localhost:{web.server_port}/end")
    assert signed_in(web, keys).get(web.url).url.endswith("/end")
    assert (sent(web, name), sent(other_port, name)) == ([value, None], [None])


@pytest.mark.parametrize(
    ("server", "remedy"),
    [(lambda: None, "use https"), (lambda: tls(stranger()), "WSDLHUNTER_CA_FILE")],
)
def test_an_unverified_connection_needs_the_opt_out(network, signed_in, caplog, server, remedy):
    web = network.serve(server())
    web.fallback = behind_header("Authorization", BASIC, "welcome")
    user = signed_in(web, ANN)
    answers = [user.fetch(web.url + "/") for _ in range(2)]
    assert sent(web) == [None, None]
    [warning] = caplog.messages
    for text in (warning, answers[1].refusal):
        assert "were not sent" in text and remedy in text and "insecure = true" in text
    assert signed_in(web, ANN + "\ninsecure = true").fetch(web.url + "/").body == b"welcome"


def test_a_refusal_on_another_port_names_the_entry_to_add(network):
    web = network.serve(tls())
    web.fallback = Reply(status=401)
    answer = network.user(credentials=f'["127.0.0.1"]\n{ANN}').fetch(web.url + "/")
    assert f'["127.0.0.1:{web.server_port}"]' in answer.refusal
    assert sent(web) == [None]


def test_wrong_credentials_are_told_from_none(network, signed_in):
    web = network.serve(tls())
    web.fallback = behind_header("X", "", "", 'Digest realm="a, b", nonce="1", qop="auth"')
    refusal = signed_in(web, ANN).fetch(web.url + "/").refusal
    assert refusal == "it did not accept the credentials (it asks for digest)"


def test_a_cookie_earned_by_credentials_stays_with_them(network, signed_in):
    web, plain = network.serve(tls()), network.serve()
    web.fallback = Reply(headers={"Set-Cookie": "session=1"})
    user = signed_in(web, ANN)
    for url in (web.url, web.url, plain.url):
        user.get(url)
    assert (sent(web, "Cookie"), sent(plain, "Cookie")) == ([None, "session=1"], [None])


def test_a_typed_password_obeys_the_same_rules(network, tmp_path):
    web, plain, allowed = network.serve(tls()), network.serve(), network.serve()
    opt_out = f'["127.0.0.1:{allowed.server_port}"]\ninsecure = true'
    user = network.user(ca_file=ca_file(tmp_path), credentials=opt_out)
    assert not user.client.has_credentials(allowed.url)
    for server in (web, plain, allowed):
        assert user.get(server.url.replace("//", "//ann:p%C3%A4:ss@")).url == server.url + "/"
    assert [sent(each) for each in (web, plain, allowed)] == [[BASIC], [None], [BASIC]]
    assert user.client.has_credentials(allowed.url + "/any")


def test_a_password_that_a_server_names_is_not_used(network):
    web, user = network.serve(), network.user()
    baited = web.url.replace("//", "//ann:bait@")
    web.routes["/"] = redirect(baited + "/next")
    user.get(web.url)
    user.get(baited + "/import", "loopback")
    user.fetch(baited + "/raw")
    assert sent(web) == [None] * 4


@pytest.mark.parametrize("scheme", ["NTLM", "Negotiate"])
@pytest.mark.parametrize("keys", [WINDOWS, "username = 'bob@corp.example'\npassword = 'hunter2'"])
def test_ntlm_signs_a_connection_in_once(network, signed_in, caplog, scheme, keys):
    web, ntlm = network.serve(tls()), Ntlm(scheme, extended_protection=True)
    web.fallback = ntlm.guard("welcome")
    user = signed_in(web, keys)
    with caplog.at_level(logging.DEBUG):
        assert [user.fetch(web.url + "/").body for _ in range(3)] == [b"welcome"] * 3
    assert (ntlm.accepted, len(web.seen), len(network.attempts)) == (1, 5, 1)
    assert "TlRMTVNT" not in caplog.text


def test_ntlm_handshakes_at_once_keep_to_their_own_connections(network, signed_in):
    web, ntlm = network.serve(tls()), Ntlm()
    web.fallback = ntlm.guard("welcome")
    answers = signed_in(web, WINDOWS).fetch_at_once([web.url + "/"] * 12)
    assert ({answer.body for answer in answers}, ntlm.rejected) == ({b"welcome"}, 0)
    assert not any("Basic" in (value or "") for value in sent(web))


def test_ntlm_works_for_a_caller_that_wants_no_error_bodies(network, signed_in):
    web = network.serve(tls())
    web.fallback = Ntlm().guard(Reply("welcome"))
    answer = signed_in(web, WINDOWS).fetch(
        web.url + "/", method="POST", body=b"<a/>", wanted=lambda answer, _: answer.status == 200
    )
    assert (answer.body, web.seen[-1].body) == (b"welcome", b"<a/>")


def test_a_wrong_ntlm_password_is_not_tried_until_the_account_locks(network, signed_in):
    web, ntlm = network.serve(tls()), Ntlm()
    web.fallback = ntlm.guard("welcome")
    user = signed_in(web, WINDOWS.replace("hunter2", "wrong"))
    answers = user.fetch_at_once([web.url + "/"] * 8)
    assert ({answer.status for answer in answers}, ntlm.rejected) == ({401}, 3)
    assert "no longer tried" in user.fetch(web.url + "/").refusal


@pytest.mark.parametrize("challenge", ["NTLM !!!", "NTLM AAAA", "NTLM TlRMTVNTUAACAAAA"])
def test_a_senseless_ntlm_challenge_is_a_plain_refusal(network, signed_in, challenge):
    web = network.serve(tls())
    web.fallback = Reply(status=401, headers={"WWW-Authenticate": challenge})
    assert signed_in(web, WINDOWS).fetch(web.url + "/").status == 401


@pytest.mark.parametrize(("auth", "status"), [("", 200), ("auth = 'ntlm'", 401)])
def test_a_windows_account_falls_back_to_basic_unless_told(network, signed_in, auth, status):
    web = network.serve(tls())
    web.fallback = behind_header("Authorization", "Basic Q09SUFxhbm46aHVudGVyMg==", "welcome")
    assert signed_in(web, f"{WINDOWS}\n{auth}").fetch(web.url + "/").status == status


def test_ntlm_without_its_package_names_the_extra(network, signed_in, monkeypatch):
    monkeypatch.setattr("wsdlhunter.net.ntlm.is_installed", lambda: False)
    web = network.serve(tls())
    web.fallback = Ntlm().guard("welcome")
    assert "wsdlhunter[ntlm]" in signed_in(web, WINDOWS).failure(web.url + "/").detail


def closed_paths(web, ntlm, denial="Denied", forgets=False):
    """Everything but /open is closed to the account."""

    def deny(handler):
        handler.signed_in = not forgets
        return Reply(denial, 401, {"WWW-Authenticate": "NTLM"})

    guarded = ntlm.guard(None)
    web.fallback = lambda handler: guarded(handler) or deny(handler)
    web.routes["/open"] = ntlm.guard("welcome")


@pytest.mark.parametrize("sign", ["connection", "substatus", "root"])
def test_paths_that_are_closed_to_the_account_do_not_end_its_sign_ins(network, signed_in, sign):
    web, ntlm = network.serve(tls()), Ntlm()
    denial = (
        "<title>IIS 10.0 Detailed Error - 401.3 - Unauthorized" if sign == "substatus" else "No"
    )
    closed_paths(web, ntlm, denial, forgets=sign != "connection")
    if sign == "root":
        web.routes["/"] = web.routes["/open"]
    user = signed_in(web, WINDOWS)

    denied = user.fetch_at_once([f"{web.url}/closed{number}" for number in range(6)])
    allowed = user.fetch_at_once([web.url + "/open"] * 4)

    assert [each.status for each in denied + allowed] == [401] * 6 + [200] * 4


def test_wrong_password_gets_three_tries_over_any_paths(network, signed_in):
    web, ntlm = network.serve(tls()), Ntlm()
    closed_paths(web, ntlm)
    user = signed_in(web, WINDOWS.replace("hunter2", "wrong"))
    user.fetch_at_once([f"{web.url}/{number}" for number in range(9)] + [web.url + "/open"])
    assert ntlm.rejected == 3
