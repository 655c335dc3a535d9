"""What a URL alone says about what is behind it."""

import re
from enum import Enum, auto

from wsdlhunter.scope.bulk import is_bulk
from wsdlhunter.urls import canonical, host_of


class Role(Enum):
    PAGE = auto()
    WSDL = auto()
    LIKELY = auto()  # It speaks of a WSDL, as a page about one might too.
    ENDPOINT = auto()
    INDEX = auto()  # DISCO, WS-Inspection or a sitemap.
    ZIP = auto()
    BULK = auto()


_SESSION = r"(?:;[^/]*)?"
_ENDPOINT = re.compile(
    rf"(https?://[^/]+/.*?[^/]\.(?:asmx|svc|jws|cfc){_SESSION})((?:/|%2f|%5c).*)?$", re.I
)
# Axis2 runs /services/Name/operation on GET. Elsewhere only a verb hints at an operation.
_AXIS2_CALL = re.compile(r"(.*/axis2?/services/[^/]+)/(?!.*\.wsdl$).+", re.I)
_VERB = re.compile(
    r"(.*/(?:services?|ws|soap|webservices?)/[^/]+)/(?-i:(?:[gGsS]et|[aA]dd|[cC]reate|[uU]pdate"
    r"|[dD]elete|[rR]emove|[cC]ancel|[sS]end|[sS]ubmit|[rR]eset|[eE]xecute)[A-Z]\w*)$",
    re.I,
)
_AXIS2_PORT = re.compile(r"(.*/services/[^/.]+)\.\w+Https?(?:Soap1[12])?Endpoint(?:/.*)?$")
_CALL = re.compile(r"(?:^|[&;])(?:method|operation|soapaction)=(?!(?:get|show)?_?wsdl\b)", re.I)
# Where WCF's httpGetUrl usually points.
_METADATA = re.compile(r"\.svc/(?:mex|wsdl|metadata|meta)/?$", re.I)
# Delphi's servers. The WSDL of /soap/IName is at /wsdl/IName.
_ISAPI_PORT = re.compile(r"(.*\.(?:dll|exe))/soap(/\w+)$", re.I)
_ASKS_WSDL = re.compile(r"(?:^|&)(?:single)?wsdl2?(?:=[^&]*)?(?=&|$)", re.I)
_WSDL_PART = re.compile(r"(.*\?wsdl)=wsdl\d+|(.*\.(?:asmx|svc)\?wsdl)=\d+", re.I)
_WSDL_FILE = re.compile(r"\.wsdl2?(?:\.xml|\.txt|\.gz)?$", re.I)
_SPEAKS_OF_WSDL = re.compile(
    r"wsdl(?:\.(?:xml|php|aspx?|ashx|jsp|cgi|do))?/?(?:$|[?&])|/wsdl/(?!.*\.html?$)|[?&]\w*wsdl\w*=",
    re.I,
)
_INDEX = re.compile(r"(?:[./](?:vs)?disco|[./]wsil|sitemap[^/]*\.xml(?:\.gz)?)$", re.I)
_STATIC = re.compile(r"\.(?:s?html?|xml|txt|md|json)$", re.I)
# These hosts name namespaces and explain terms.
_REFERENCE = re.compile(
    r"(?:^|\.)(?:xmlsoap|w3|wikipedia|oasis-open|ws-i|tempuri)\.org$|^schemas\.microsoft\.com$"
)
_INTERNAL = re.compile(
    r"[^.]+|.*\.(?:local|localdomain|internal|lan|invalid|undefined\.host)"
    r"|(?:0|10|127|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.[\d.]+"
)


def classify(url: str) -> tuple[str, Role]:
    """The URL to fetch and its role. One that might run an operation gives way to its endpoint."""
    address, _, query = url.partition("?")
    if below := _ENDPOINT.match(address):
        if query.lower() in ("wsdl", "singlewsdl") and _METADATA.search(address):
            return url, Role.WSDL
        if below[2] in (None, "/") and not _CALL.search(query):
            if asks_for_wsdl(url):
                return url, Role.WSDL
            if query.lower() == "disco":
                return url, Role.INDEX
        return below[1], Role.ENDPOINT
    if "Endpoint" in address and (port := _AXIS2_PORT.match(address)):
        return (with_query(port[1]), Role.WSDL) if asks_for_wsdl(url) else (port[1], Role.ENDPOINT)
    if (call := _AXIS2_CALL.match(address) or _VERB.match(address)) and not asks_for_wsdl(url):
        return call[1], Role.ENDPOINT
    if not query and _ISAPI_PORT.match(address):
        return url, Role.ENDPOINT
    if query and _CALL.search(query):
        return address, Role.PAGE
    return url, _role(url, address.partition(";")[0], query)


def _role(url: str, address: str, query: str) -> Role:
    path = "/" + address.split("/", 3)[-1]
    if _WSDL_FILE.search(path) or (query and asks_for_wsdl(url)):
        return Role.WSDL
    if path.lower().endswith(".zip"):
        return Role.ZIP
    if _INDEX.search(path) or query.lower() in ("disco", "wsil"):
        return Role.INDEX
    if is_bulk(path) and "wsdl" not in query.lower():
        return Role.BULK
    likely = _SPEAKS_OF_WSDL.search(f"{path}?{query}" if query else path)
    return Role.LIKELY if likely and not is_reference(url) else Role.PAGE


def is_named_like_a_verb(url: str) -> bool:
    """`classify` takes it for an operation, but by its name alone: it may be an endpoint."""
    address = url.partition("?")[0]
    verb = _VERB.match(address)
    return bool(verb and classify(url)[0] == verb[1] and not _AXIS2_CALL.match(address))


def may_be_declared(url: str) -> bool:
    """Can it be fetched as written, if a list or a help page says that a WSDL is there?"""
    below = _ENDPOINT.match(url.partition("?")[0])
    return not below or (asks_for_wsdl(url) and ".svc/" in url.lower() and not _CALL.search(url))


def wsdl_beside(endpoint: str) -> list[str]:
    """Where the stacks that ignore `?wsdl` keep it: Delphi, and Spring-WS."""
    if port := _ISAPI_PORT.match(endpoint):
        return [f"{port[1]}/wsdl{port[2]}"]
    path = endpoint.rstrip("/").split("/", 3)[3:]
    has_name = path and "?" not in endpoint and "." not in path[0].rpartition("/")[2]
    return [endpoint.rstrip("/") + ".wsdl"] if has_name else []


def asks_for_wsdl(url: str) -> bool:
    return bool(_ASKS_WSDL.search(url.partition("?")[2]))


def whole_of(url: str) -> str | None:
    """The WSDL that imports this one, if it is one of the numbered parts that .NET publishes."""
    part = _WSDL_PART.fullmatch(url)
    return part[1] or part[2] if part else None


def endpoint_of(url: str) -> str:
    """The address that a `?wsdl` or `?disco` URL describes."""
    address, _, query = url.partition("?")
    rest = "" if query.lower() == "disco" else _ASKS_WSDL.sub("", query).strip("&")
    return f"{address}?{rest}" if rest else address


def with_query(endpoint: str, word: str = "wsdl") -> str:
    return endpoint.removesuffix("?") + ("&" if endpoint.partition("?")[2] else "?") + word


def has_endpoint_suffix(url: str) -> bool:
    return bool(_ENDPOINT.match(url.partition("?")[0]))


def is_static(url: str) -> bool:
    return bool(_STATIC.search(url.partition("?")[0]))


def is_reference(url: str) -> bool:
    return bool(_REFERENCE.search(host_of(url)))


def is_internal(url: str) -> bool:
    """Does it name a machine as only its neighbours know it?"""
    return bool(_INTERNAL.fullmatch(host_of(url)))


def place_of(url: str) -> str:
    """Site and path in one spelling, without the query."""
    return canonical(url.partition("?")[0]).partition("://")[2].removeprefix("www.").lower()
