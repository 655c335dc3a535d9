import pytest

from wsdlhunter.errors import UserError
from wsdlhunter.net.credentials import Keyring
from wsdlhunter.net.credentials_file import read_logins

FILE = """# Staff accounts
["soap.example:8443"]
username = 'CORP\\zoë'
password = 'hunter2\u00a0é'

["soap.example:8443".headers]
X-Key = 'k'
"""
HOST = '["a.example"]\n'


@pytest.mark.parametrize(
    "saved",
    [
        FILE.encode(),
        FILE.replace("\n", "\r\n").encode("utf-8-sig"),
        FILE.replace("\n", "\r").encode("cp1252"),
        FILE.encode("utf-16"),
        FILE.encode("utf-16-be"),
        FILE.replace('"', "").encode(),
        FILE.replace("soap.example:8443", "https://SOAP.example:8443/").encode(),
        FILE.replace("\nuser", "\n\u00a0\u00a0user").encode() + b"\x1a",
    ],
)
def test_the_file_however_it_was_saved(tmp_path, saved):
    (file := tmp_path / "a=b.toml").write_bytes(saved)
    login = Keyring(read_logins(str(file))).find("soap.example", 8443)
    assert (login.username, login.password) == ("CORP\\zoë", "hunter2\u00a0é")
    assert login.headers == {"X-Key": "k"}
    assert "hunter2" not in repr(login)


def test_the_environment_holds_the_toml_or_a_single_secret(monkeypatch):
    monkeypatch.setenv("SECRET", "s3\n")
    text = "a.example = { token = { env = 'SECRET' }, headers = { K = { env = 'SECRET' } } }"
    assert read_logins(text)[0].headers == {"K": "s3", "Authorization": "Bearer s3"}


@pytest.mark.parametrize(
    ("url", "token"),
    [
        ("https://a.corp.example/", "host"),
        ("http://A.corp.example./", "host"),
        ("https://a.corp.example:8443/", "port"),
        ("https://a.corp.example:9/", "domain"),
        ("https://b.lab.corp.example/", "lab"),
        ("https://10.1.2.3/", "network"),
        ("https://10.1.2.3:8080/", None),
        ("https://corp.example/", None),
        ("https://a.corp.example.evil.example/", None),
        ("https://a.corp.example@evil.example/", None),
    ],
)
def test_the_narrowest_entry_wins(url, token):
    hosts = {"*.corp.example:*": "domain", "*.lab.corp.example": "lab", "10.0.0.0/8": "network"}
    hosts |= {"a.corp.example": "host", "a.corp.example:8443": "port"}
    text = "".join(f'["{host}"]\ntoken = "{name}"\n' for host, name in hosts.items())
    login = Keyring(read_logins(text)).find_url(url)
    assert (login and login.headers["Authorization"].removeprefix("Bearer ")) == token


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HOST + "password = hunter2", "not valid TOML at line 2"),
        (HOST + "password = “hunter2”", "straight single quotes"),
        (HOST + "token = 'hunter2'\n" + HOST, "once"),
        (HOST + "user = 'a'\npassword = 'hunter2'", "did you mean `username`"),
        (HOST + "hunter2 = 'x'", "has a key, which is none of"),
        (HOST + "password = 'hunter2'", "`password` .* needs `username`"),
        (HOST + 'username = "CORP\\nick"\npassword = "hunter2"', "`username` .* 'single quotes'"),
        (HOST + "username = 'a'\npassword = 2", "`password` .* must be text"),
        (HOST + "username = 'a'\npassword = 'b'\nauth = 'hunter2'", "`auth` .* 'basic' or 'ntlm'"),
        (HOST + "username = 'a'\npassword = 'b'\ntoken = 'hunter2'", "cannot go with"),
        (HOST + "headers = 'X-Key: hunter2'", "`headers` .* must be a table"),
        (HOST + 'headers = { K = "hunter2\\r\\nX: y" }', "`headers.K` .* control character"),
        (HOST + "token = { env = 'NOT_SET_ANYWHERE' }", "NOT_SET_ANYWHERE, which is not set"),
        (HOST + "insecure = 'false'", "true or false"),
        ("token = 'hunter2'", "before its first host"),
        ("['https://u:hunter2@a.example']\ntoken = 'x'", "cannot use the entry 'a.example'"),
        ("['*']\ntoken = 'hunter2'", "cannot use the entry"),
        ("ann:hunter2", "names a file that cannot be read"),
        ("absent.toml", "absent.toml, which cannot be read"),
    ],
)
def test_an_error_names_its_cause_and_no_secret(text, cause):
    with pytest.raises(UserError, match=cause) as raised:
        read_logins(text)
    assert "WSDLHUNTER_CREDENTIALS" in str(raised.value)
    assert "hunter2" not in str(raised.value)
