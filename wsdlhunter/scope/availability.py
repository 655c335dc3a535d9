"""How to ask whether an endpoint is up without calling it, and how to read the answer."""

import re

from wsdlhunter.errors import UserError
from wsdlhunter.text import decode
from wsdlhunter.urls import host_of, resolve

# Some servers run an operation on GET, when the path or the query names one.
_OPERATION_PATH = re.compile(r"(\.(?:asmx|jws))/.*", re.I)
_OPERATION_QUERY = re.compile(r"(?:method|op|operation|action)=", re.I)
_FAULT = re.compile(
    rb"<(?:[\w.-]+:)?Envelope\b.*?<(?:[\w.-]+:)?Fault\b|Request format is unrecognized", re.S
)
# Axis2 and WCF answer a GET with a fault that has no envelope.
_BARE_FAULT = re.compile(rb"\s*(?:<\?xml[^>]*>\s*)?<(?:[\w.-]+:)?(?:Fault|Reason|faultstring)[\s>]")
# Containers answer with a fault for any name below their path.
NO_SUCH_SERVICE = re.compile(
    r"service cannot be found|no service (?:is available|was found)|no such service"
    r"|could not find a target service|service not found|no endpoint (?:found|listening)"
)
# What a live endpoint says to a bare GET: log in, use POST, or send a message.
_ALIVE = (400, 401, 403, 405, 406, 411, 415)
# Tools write these into WSDLs. They are real sites, and their answer says nothing of a service.
_EXAMPLE_HOSTS = (".example.com", ".example.net", ".example.org", ".tempuri.org")
# The address was never asked, so nothing is known of it.
NOT_CHECKED = ("guard", "fence", "robots", "retry-after", "proxy", "dropped")
_ON_REQUEST = ("file", "archive", "sample")


def monitored_origins(include: str | None) -> set[str]:
    """Read the monitor's `include` argument."""
    words = {word.rstrip("s") for word in (include or "").lower().replace(",", " ").split()}
    if not words <= {"all", *_ON_REQUEST}:
        raise UserError(f"The argument `include` takes all, or any of: {', '.join(_ON_REQUEST)}.")
    return {"crawl", *(_ON_REQUEST if "all" in words else words)}


def probe_address(address: str) -> str | None:
    if not (url := resolve("", address)) or f".{host_of(url)}".endswith(_EXAMPLE_HOSTS):
        return None
    path, _, query = url.partition("?")
    kept = [pair for pair in query.split("&") if pair and not _OPERATION_QUERY.match(pair)]
    return _OPERATION_PATH.sub(r"\1", path) + ("?" + "&".join(kept) if kept else "")


def endpoint_is_up(status: int, body: bytes) -> bool:
    if status < 400 or status in _ALIVE or _FAULT.search(head := body[:8192]):
        return True
    return bool(_BARE_FAULT.match(head)) and not NO_SUCH_SERVICE.search(decode(head).lower())
