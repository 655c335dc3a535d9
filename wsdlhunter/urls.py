"""Resolve URLs, and derive the keys that tell when two of them are the same."""

import re
from contextlib import suppress
from functools import lru_cache
from hashlib import blake2b
from urllib.parse import quote, unquote, urljoin, urlsplit

import idna

from wsdlhunter.errors import UserError

IN_ZIP = "!/"  # Parts the URL of a zip file from the path of a member.

_PARTS = re.compile(r"([^:/?#]+)://([^/?#]*)([^?#]*)(?:\?([^#]*))?")
_HOST = re.compile(r"(\[[0-9a-f:.]+\]|[a-z0-9_-]+(?:\.[a-z0-9_-]+)*\.?)(?::([0-9]{0,5}))?")
_PLAIN_HOST = re.compile(r"https?://([a-z0-9.-]*[a-z0-9])(?::[0-9]*)?/")
_PLAIN_LINK = re.compile(
    r"(https?://[a-z0-9.:-]++)?(/(?:[\w~%+=,-][\w~%+=,.-]*+/?+)*+(?:\?[\w~%+=,.&/:-]++)?)",
    re.ASCII,
)
# No escape, session, default port or query to put in order.
_CANONICAL = re.compile(
    r"https?://[a-z0-9.-]++(?::(?!80/|443/)[0-9]++)?/[\w./~-]*+(?:\?\w++)?", re.ASCII
)
_WIDE_LABEL = re.compile(r"(?<![^\s.,:/])[^\s.,:/\x80-\U0010ffff]*+[^\x00-\x7f][^\s.,:/]*")
_UNSAFE = re.compile(r"[^A-Za-z0-9\-._~:/?@!$&'()*+,;=%\[\]|]")
_BREAKS = re.compile(r"[\t\r\n]")
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_PATH_SESSION = re.compile(
    r";(?:jsessionid|phpsessid|sessionid)=[^/]*|/\((?:[A-Z]\(\w+\))+\)", re.I
)
_QUERY_SESSION = re.compile(
    r"(?:jsessionid|phpsessid|aspsessionid\w*|asp\.net_sessionid|session_?id|sessid|cfid|cftoken"
    r"|oscsid|zenid|utm_\w+)=|s(?:id|ession)=[\w-]{16,}$",
    re.I,
)
_USERINFO = re.compile(r"(?<=://)[^/?#\s]*@|^[^/:@\s]+:[^/\s]*@")
# Narrower, for prose: `mailto:a@b` must stay as it is.
PASSWORD_IN_TEXT = r"""//[^\s/?#:"'<>\\]{0,200}:[^\s/?#"'<>\\]{0,200}@(?=[\w\[])"""
_DEFAULT_PORTS = {"http": "80", "https": "443"}
# Queries that ask one endpoint for its description, the most faithful first.
_VARIANTS = {"wsdl": 0, "wsdl=": 0, "singlewsdl": 1, "singlewsdl=": 1, "wsdl2": 2}


def resolve(base: str, href: str) -> str | None:
    """Return `href` as an absolute http(s) URL without fragment or password, as a browser would."""
    # Most links need no mending, and joining takes longer than all else that is done with them.
    if plain := _PLAIN_LINK.fullmatch(href):
        origin = plain[1] or origin_of(base)
        if _is_plain_origin(origin):
            return origin + plain[2]
    href = _BREAKS.sub("", href.strip()).partition("#")[0]
    path, mark, query = href.partition("?")
    try:
        parts = _PARTS.match(urljoin(base, path.replace("\\", "/") + mark + query))
    except ValueError:
        return None
    if not parts or (scheme := parts[1].lower()) not in _DEFAULT_PORTS:
        return None
    if not (authority := _authority(parts[2], scheme)):
        return None
    target = (parts[3] or "/") + ("" if parts[4] is None else "?" + parts[4])
    return f"{scheme}://{authority}{_UNSAFE.sub(_escape, target)}"


def start_url(text: str) -> str:
    """Read an address that a person typed. One without a scheme is taken as https."""
    text = text.strip()
    if url := resolve("", text if "://" in text else "https://" + text):
        return url
    # A password with a bare / or # in it cannot be told from the rest, so all before @ is hidden.
    hint = " Percent-encode a password, or put it in WSDLHUNTER_CREDENTIALS." if "@" in text else ""
    raise UserError(
        f"{text.rpartition('@')[2]!r} is not a web address. "
        f"Give one such as https://example.org/.{hint}"
    )


def without_password(text: str) -> str:
    return _USERINFO.sub("", text)


def without_passwords(prose: str) -> str:
    return re.sub(PASSWORD_IN_TEXT, "//", prose) if "@" in prose else prose


def ascii_host(text: str) -> str:
    """Spell a host as DNS does, in lower case and by IDNA 2008. A port or wildcard stays.

    A name that IDNA forbids is left in Unicode, and so matches no host.
    """
    if not text.isascii():
        with suppress(UnicodeError):
            mapped = idna.uts46_remap(text, std3_rules=False)
            return _WIDE_LABEL.sub(lambda label: idna.alabel(label[0]).decode(), mapped)
    return text.lower()


@lru_cache(maxsize=1024)
def host_of(url: str) -> str:
    if plain := _PLAIN_HOST.match(url):
        return plain[1]
    try:
        return ascii_host(urlsplit(url).hostname or "").rstrip(".")
    except ValueError:
        return ""


@lru_cache(maxsize=1024)
def origin_of(url: str) -> str:
    parts = _PARTS.match(url)
    return f"{parts[1]}://{parts[2]}" if parts else ""


def site_of(url: str) -> str:
    """Name a site by host and port, so that its `www.` and http/https twins share the name."""
    return origin_of(url).partition("://")[2].removeprefix("www.")


@lru_cache(maxsize=1024)
def canonical(url: str) -> str:
    """The form by which URLs are deduplicated. It is never the URL that is fetched."""
    if _CANONICAL.fullmatch(url) or not (parts := _PARTS.match(url)):
        return url
    scheme = parts[1].lower()
    authority = parts[2].lower().removesuffix(":" + _DEFAULT_PORTS.get(scheme, ""))
    target = _PATH_SESSION.sub("", parts[3]) or "/"
    if parts[4]:
        pairs = [pair for pair in parts[4].split("&") if pair and not _QUERY_SESSION.match(pair)]
        if pairs:
            target += "?" + "&".join(sorted(pairs, key=lambda pair: pair.partition("=")[0]))
    return f"{scheme}://{authority}{_ESCAPE.sub(_unescape, _UNSAFE.sub(_escape, target))}"


def location_of(url: str) -> str:
    """The root location that `?wsdl`, `?WSDL`, `?singleWsdl`, `?wsdl2` and `/mex` share."""
    address, mark, query = canonical(url).partition("?")
    if not mark and address.endswith("/mex"):
        return location_of(address.removesuffix("/mex") + "?wsdl")
    if mark and address.lower().endswith((".asmx", ".svc")):
        address = address.lower()  # IIS ignores case, and so do the people who link to it.
    pairs = sorted("wsdl" if pair.lower() in _VARIANTS else pair for pair in query.split("&"))
    return address + mark + "&".join(pairs)


def variant_rank(url: str) -> int:
    """0 for a service's own description; more for one that a server derives from it."""
    return max(_VARIANTS.get(pair, 0) for pair in url.partition("?")[2].lower().split("&"))


@lru_cache(maxsize=2048)
def url_key(url: str) -> int:
    return text_key(canonical(url))


@lru_cache(maxsize=2048)
def location_key(url: str) -> int:
    return text_key(location_of(url))


def text_key(text: str) -> int:
    """A 64-bit key, since URLs and names can be too long for a database index."""
    digest = blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


@lru_cache(maxsize=1024)
def _is_plain_origin(origin: str) -> bool:
    scheme, _, authority = origin.partition("://")
    return scheme in _DEFAULT_PORTS and _authority(authority, scheme) == authority


def _authority(text: str, scheme: str) -> str | None:
    text = ascii_host(unquote(text.rpartition("@")[2]))
    if not (host := _HOST.fullmatch(text)) or int(host[2] or 0) > 65535 or len(host[1]) > 254:
        return None
    return host[1] if host[2] in (None, "", _DEFAULT_PORTS[scheme]) else text


def _escape(match: re.Match[str]) -> str:
    try:
        return quote(match[0], safe="", errors="surrogateescape")
    except UnicodeError:
        return "%EF%BF%BD"


def _unescape(match: re.Match[str]) -> str:
    character = chr(int(match[0][1:], 16))
    unreserved = character.isascii() and (character.isalnum() or character in "-._~")
    return character if unreserved else match[0].upper()
