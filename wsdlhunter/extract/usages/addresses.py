"""The address of a service as a file writes it, without whatever may be a secret."""

import re
from functools import lru_cache
from urllib.parse import unquote

from wsdlhunter.scope.addresses import Role, classify, is_named_like_a_verb, place_of
from wsdlhunter.scope.guard import address_in, is_localhost
from wsdlhunter.urls import canonical, host_of, origin_of, resolve, text_key

HIDDEN = "***"  # Stands for a path segment that may be a token.

# A password may hold any mark, so all up to the last @ ahead of the query goes.
_USERINFO = re.compile(r"(?<=://)(?:[^/?#:]*:(?!\d+/[^@]*\?)(?:[^?]*|.*?)|[^/?#]*)@(?=[\w\[])")
# Any other parameter may be a secret. These choose a service, in SAP, Magento, Joomla and the like.
_CHOOSES_SERVICE = re.compile(
    r"(?:services?|sap-client|(?:sender|receiver)(?:party|service)|interface(?:namespace)?|channel"
    r"|v|version|r|route|module|option|controller|handler|type)=[^=]*|soap|(?:single)?wsdl2?(?:=\w*)?",
    re.I,
)
# A long one, a short one that spells no word, or one that the path calls so.
_TOKEN = re.compile(
    r"(?<=/)(?:[0-9a-fA-F-]{24,}|eyJ[\w.=-]{16,}"
    r"|(?=(?:[a-zA-Z_-]*\d+[a-zA-Z]){3})(?=[^/]*[a-z])[\w=-]{20,}"
    r"|(?=(?:[a-zA-Z]*\d+[a-zA-Z]){3})(?=[^/]*[a-z])(?![^/]*[a-z]{4})[a-zA-Z\d]{8,}"
    r"|(?i:[\w-]*(?:key|token|secret|passw(?:or)?d|pwd)=[^/]+"
    r"|(?:(?<=[/_-]key/)|(?<=apikey/)|(?<=/token/)|(?<=/secret/))"
    r"(?=[^/]*\d)[^/.]{6,}))(?=/|$)"
)
# As a file name, a last segment or a folder, in the words of the usual stacks.
_SOAP_PATH = re.compile(
    r"soap(?!ui)|/axis2?/|/cxf/|/soa-infra/|/sap/bc/srt/|/sap/xi/|/_vti_bin/|\.(?:wso|1cws)$"
    r"|web_?service|/ws/[a-z][^/]*/?$"
    r"|(?-i:/[sS]ervices/[A-Z]\w*|WS|\w(?:Service|Port|PortType|Endpoint)(?:Impl)?)(?:_?v?\d+)?/?$",
    re.I,
)
_SERVICE_PATH = re.compile(r"/services/[^/]+/?$|/ws(?:/|$)|\.cfc$", re.I)
_NOT_SOAP_PATH = re.compile(
    r"/(?:rest|odata|json\w*|graphql|oauth2?|_api|xmlrpc\w*)(?:[/.]|$)|\$metadata|\.json$", re.I
)


def clean(written: str) -> str | None:
    """The URL without password, session, tokens and the parameters that choose no service."""
    scheme, _, rest = _USERINFO.sub("", written).partition("://")
    is_http = scheme.lower() in ("http", "https")
    if not (url := resolve("", f"{scheme if is_http else 'http'}://{rest}")):
        return None
    origin, (place, _, query) = origin_of(url), url.partition("?")
    path = re.sub(r";[^/]*", "", canonical(place)[len(origin) :])
    pairs = "&".join(pair for pair in query.split("&") if _CHOOSES_SERVICE.fullmatch(unquote(pair)))
    if not is_http:
        origin = scheme.lower() + origin.removeprefix("http")
    return origin + _TOKEN.sub(HIDDEN, path) + ("?" + pairs if pairs else "")


def service_address(url: str) -> str:
    """What a service's `?wsdl`, its operations and its ports have in common."""
    if not url.startswith("http"):
        return url
    address, _, query = url.partition("?")
    pairs = "&".join(p for p in query.split("&") if not re.match(r"(?:single)?wsdl", p, re.I))
    found, role = classify(address)
    if role == Role.ENDPOINT and not is_named_like_a_verb(address):
        return found
    return f"{address}?{pairs}" if pairs else address


@lru_cache(maxsize=4096)
def place_key(url: str) -> int:
    """Equal for the spellings of a service's address: any scheme and case, with `?wsdl` or not."""
    address = service_address(clean(url) or url)
    return text_key(f"{place_of(address).rstrip('/')}?{address.partition('?')[2]}")


def path_evidence(url: str) -> int:
    """From 3 if the URL alone proves SOAP, down to 0 if it says nothing; -1 if it denies it."""
    path = url[len(origin_of(url)) :].partition("?")[0]
    if not url.startswith("http") or classify(url)[1] == Role.WSDL:
        return 3
    if _NOT_SOAP_PATH.search(path):
        return -1
    if re.search(r"\.(?:asmx|svc|jws)(?:/|$)", path, re.I):
        return 3
    return 2 if _SOAP_PATH.search(path) else 1 if _SERVICE_PATH.search(path) else 0


def is_named_like_soap(url: str) -> bool:
    """Such as `/services/Billing`, and not a folder or an article about SOAP."""
    name = url.partition("?")[0].rpartition("/")[2]
    return bool(name) and "." not in name and "-" not in name and path_evidence(url) == 2


def is_local(url: str) -> bool:
    """Does it mean the machine that the file came from, which is not the one that reads it?"""
    host = host_of(url)
    return is_localhost(host.removesuffix(".localdomain")) or str(address_in(host)) in (
        "127.0.0.1",
        "::1",
        "0.0.0.0",
        "::",
    )
