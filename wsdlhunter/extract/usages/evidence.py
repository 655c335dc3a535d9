"""Weigh what speaks for an address in a file being a SOAP service.

That is its own shape, the words just ahead of it, which are its label, and the text around it.
"""

import re
from enum import Enum, auto
from itertools import takewhile

from wsdlhunter.extract.usages.addresses import is_local, path_evidence
from wsdlhunter.scope.addresses import is_reference
from wsdlhunter.urls import host_of, origin_of

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")

SPEAKS_SOAP = re.compile(
    # Not as Base64 happens to spell them, nor in a project's name or in SoapUI's class names.
    r"(?<![a-z]-)(?-i:soap|Soap|SOAP)(?!ui)|(?<!impl\.)(?<!wsdl\.)(?-i:wsdl|Wsdl|WSDL)|text/xml"
    r"|\bzeep\b|\bsuds\b|\bsavon\b|jax-?(?:ws|rpc)|xml\.(?:ws|rpc)|\bcxf|apache\.axis"
    r"|/ns/synapse|servicemodel|(?:basic|ws\w*)https?binding|nettcpbinding|springframework\.ws"
    r"|webservice(?:template|gateway|client|proxy)|web\.services\.protocols|webreference|thttprio"
    r"|bindingprovider|endpoint_?address",
    re.I,
)
_SPEAKS_REST = re.compile(
    r"webhttp|webchannel|\bodata|dataservice(?:context|query)|rest(?:service|request|template|client)"
    r"|application/json|jaxrs",
    re.I,
)
_SOAP_WORDS = frozenset(
    ["soap", "wsdl", "ws", "webservice", "webservices", "cxf", "jaxws", "wcf", "wsa"]
)
_ENDPOINT_WORDS = frozenset(["endpoint", "endpoints", "address", "addr"])
_ADDRESS_WORDS = _ENDPOINT_WORDS | {"url", "uri", "location", "service", "client", "proxy", "post"}
_ADDRESS_WORDS |= {
    "target",
    "server",
    "host",
    "destination",
    "gateway",
    "curl",
    "path",
    "webservice",
}
_NAME_WORDS = re.compile(
    r"\b(?:xmlns|name ?spaces?|ns|tns|q ?name|actions?|schemas?|xsd|doctype|transport|dialect"
    r"|encoding|algorithm|import|prefix|identifier|soap object|soap header|to service name"
    r"|configure wsdl)\b"
)
_OTHER_WORDS = re.compile(
    r"\b(?:licen[sc]es?|homepage|repository|scm|resolved|docs?|documentation|help|href|src|see"
    r"|issuer|redirect|callback|proxy host|iis|origins?|rest|swagger|token|jwks)\b"
)
_SERVES = re.compile(r"\b(?:publish\w*|base address|listen\w*|application url|print\w*|log)\b")
_NO_SERVICE = re.compile(
    r"\.(?:xsd|dtd|xslt?|s?html?|css|js|png|jpe?g|gif|svg|ico|pdf|txt|md|zip|jar|t?gz|git|xml)$"
    r"|\bdisco$",
    re.I,
)
_NO_HOST = re.compile(
    r"^schemas\.|(?:^|\.)(?:apache\.org|springframework\.org|sun\.com|jcp\.org|mulesoft\.\w+"
    r"|eviware\.com"
    r"|datacontract\.org|github(?:usercontent)?\.com|stackoverflow\.com|npmjs\.\w+|maven\.org"
    r"|(?:go|docs|learn|msdn)\.microsoft\.com|xmlns\.oracle\.com)$"
)
# They speak of SOAP libraries beside the addresses of repositories, licences and home pages.
_MANIFEST = re.compile(
    r"(?:pom(?:\.xml)?|\.gradle(?:\.kts)?|[.-]lock(?:\.json)?|Pipfile|(?:package|composer)\.json)$"
)
_KEY = re.compile(r"""([A-Za-z][\w.-]*)["']?\s*(?:[=:>]|value\s*=)[\s"'@]*$""")
_SETTING = re.compile(r"""([ \t]*)(?:<add key=")?([\w.-]+)(?:" +value="| *[=:] *)""")
_FIRST_ARGUMENT = re.compile(r"""\(\s*@?["']$""")
_COMMON_KEYS = ("baseurl", "apiurl", "serverurl")
_SECTION = re.compile(r"""\s*(?:["']?([\w.-]+)["']?\s*(?::|=>?)\s*[{\[]?|\[(.+)\])\s*""")
_ENOUGH = 3


class Verdict(Enum):
    SURE = auto()
    LIKELY = auto()  # Unless another file uses it as a namespace.
    NAME = auto()  # A namespace, an action or the like.
    OTHER = auto()


def judge(
    url: str, before: str, after: str, path: str, in_soap: bool
) -> tuple[Verdict, str | None]:
    """With a setting's key, the verdict holds only if code that speaks SOAP reads that setting."""
    if is_reference(url) or _NO_HOST.search(host_of(url)):
        return Verdict.OTHER, None
    ahead, shape = _label(before[-200:]), path_evidence(url)
    words = _words(ahead)[-8:]
    if _names_something(ahead, " ".join(words), shape):
        return Verdict.NAME, None
    named = set(words)
    says_soap = bool(named & _SOAP_WORDS)
    is_port = words[-3:] == ["soap", "address", "location"]
    if is_port or (shape == 3 and re.search(r"wsdl|\.asmx$", url, re.I)):
        return Verdict.SURE, None
    if _is_other(url, shape, words, path) or _is_rest(before, after):
        return Verdict.OTHER, None
    if shape == 3 or (says_soap and named & {"address", "endpoint", "location"}):
        return Verdict.SURE, None

    says_address = bool(named & _ADDRESS_WORDS or _FIRST_ARGUMENT.search(ahead))
    says_endpoint = bool(named & _ENDPOINT_WORDS)
    near = before, after
    if entry := _own_entry(before, after):
        near, in_soap = (entry, ""), bool(SPEAKS_SOAP.search(entry))
    weight = sum(
        (
            max(shape, 2 * host_of(url).startswith("soap.")),
            2 * says_soap,
            2 * _is_in_soap_section(before),
            says_address,
            says_endpoint and (shape > 0 or (in_soap and named >= {"endpoint", "address"})),
            in_soap and (says_endpoint or url != origin_of(url) + "/"),
            in_soap and any(SPEAKS_SOAP.search(_without_namespaces(each)) for each in near),
        )
    )
    if weight >= _ENOUGH:
        return Verdict.LIKELY, None
    key = _KEY.search(ahead) if says_address and not in_soap else None
    if key and len(_words(key[1])) > 1 and setting_key(key[1]) not in _COMMON_KEYS:
        return Verdict.LIKELY, setting_key(key[1])
    return Verdict.OTHER, None


def _words(text: str) -> list[str]:
    return " ".join(_WORD.findall(text)).lower().replace("web service", "webservice").split()


def _is_other(url: str, shape: int, words: list[str], path: str) -> bool:
    """A document, a home page, or the place where the program itself listens."""
    if _SERVES.search(" ".join(words)) and is_local(url):
        return True
    return shape < 3 and bool(
        shape < 0
        or "documentation" in words[:2]
        or _MANIFEST.search(path)
        or _NO_SERVICE.search(url[len(origin_of(url)) :].partition("?")[0])
        or (_OTHER_WORDS.search(" ".join(words[-3:])) and not _SOAP_WORDS.intersection(words))
    )


def _label(before: str) -> str:
    """What stands ahead of an address, back to the previous value. It may be on the line above."""
    *above, own = before.split("\n")
    # A value alone on its line, or in an element that is only called `value`.
    while above and not re.sub(r"<[\w:]*value>|\bvalue\b|[\W_]", "", own, flags=re.I):
        own = above.pop() + own
    return re.split(r"(?:https?|tcp)://[^\s\"'<>}]*|[;}]\s|</[\w:.-]+>|/>", own)[-1]


def _names_something(ahead: str, label: str, shape: int) -> bool:
    """Namespaces, actions and algorithms look like addresses, and nothing answers there."""
    if re.search(r"(?:\{|xmlns[:\w.-]*\s*=\s*[\"']|xml:\")$", ahead):
        return True
    # The last attribute or argument decides: `namespace="x" address="`.
    nearest = _NAME_WORDS.split(label)
    after = set(nearest[-1].split())
    is_address = after & {"address", "endpoint", "wsdl", "service"} or (shape and "url" in after)
    return len(nearest) > 1 and len(after) < 3 and not is_address


def _is_rest(before: str, after: str) -> bool:
    """WCF and SoapUI describe REST services in the words that they use for SOAP."""
    tag = before.rpartition("<")[2] + after.partition(">")[0]
    if before.rfind("<") > before.rfind(">") and _SPEAKS_REST.search(tag):
        return True
    around = _without_namespaces(before[-400:] + after[:200])
    return bool(_SPEAKS_REST.search(around)) and not SPEAKS_SOAP.search(around)


def _own_entry(before: str, after: str) -> str | None:
    """The settings that belong with one in a list of settings. Its other neighbours say nothing."""
    *above, own = before.split("\n")
    if not (key := _SETTING.fullmatch(own)):
        return None
    below = after.split("\n")[1:]
    if key[1] and "<" not in own:

        def inside(line: str) -> bool:
            return line.startswith(key[1])

        return "\n".join([*takewhile(inside, above[::-1]), own, *takewhile(inside, below)])
    stem = re.sub(r"[\W_]*(?:[A-Z]?[a-z]+|[A-Z]+)$", "", key[2])
    return "\n".join([own, *(line for line in above + below if stem in line)])


def _is_in_soap_section(before: str) -> bool:
    """Is the address indented below a key, or in an INI section, that is named for SOAP?"""
    *above, own = before.expandtabs().split("\n")
    depth = len(own) - len(own.lstrip())
    for line in reversed(above):
        indent = len(line) - len(line.lstrip())
        heading = _SECTION.fullmatch(line)
        if heading and (indent < depth or heading[2]):
            if _SOAP_WORDS.intersection(_words(heading[0])):
                return True
            if heading[2]:
                break
        if line.strip():
            depth = min(depth, indent)
    return False


def _without_namespaces(text: str) -> str:
    return re.sub(r"xmlns[:\w.-]*=\S+", "", text)


def setting_key(name: str) -> str:
    """`billing.url`, `BILLING_URL` and `BillingUrl` are one setting."""
    return re.sub(r"[\W_]", "", name).lower()
