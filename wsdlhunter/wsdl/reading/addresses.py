"""Flag endpoint addresses that nobody else could call."""

import re
from functools import lru_cache
from ipaddress import IPv6Address, ip_address
from urllib.parse import urlsplit

from wsdlhunter.urls import host_of
from wsdlhunter.wsdl.model import Flag

_TEMPLATE = re.compile(
    r"[{}<>\[\]$%@*]|replace[_-]?with|^your[_.-]?(?:server|host|domain|company)"
    r"|^(?:server|host|service|endpoint)[_-](?:url|name|address|ip)$"
)
_LOGIN = re.compile(r"(?<=://)[^/?#@:\s]++:[^/?#@\s][^/?#\s]*@(?=[\w\[])")
_PLACEHOLDER_HOSTS = frozenset(
    {"host", "hostname", "server", "servername", "myserver", "myhost", "url", "todo", "changeme"}
)
_PLACEHOLDER_DOMAINS = (
    *(".example.com", ".example.org", ".example.net", ".example", ".invalid", ".test"),
    *(".tempuri.org", ".undefined.host"),
)
_PRIVATE_DOMAINS = (".local", ".localdomain", ".internal", ".intranet", ".lan", ".corp", ".home")
_NETWORK_SCHEMES = ("http", "https", "net.tcp", "net.pipe", "soap.tcp", "tcp", "ws", "wss")


def clean_address(written: str) -> str:
    """Drop a password, but not a placeholder such as `http://@HOST@:@PORT@/`."""
    return _LOGIN.sub("", written.strip()) if "@" in written else written.strip()


def flag_address(address: str) -> Flag | None:
    """Judge by the text alone: no name is looked up."""
    try:
        parts = urlsplit(address)
    except ValueError:
        return "placeholder"
    if parts.scheme and parts.scheme not in _NETWORK_SCHEMES:
        # `jms:` and its like name a queue, and `localhost:8080/a` merely lacks its scheme.
        return "localhost" if parts.scheme == "localhost" else None
    return _flag_authority(parts.netloc.lower())


def means_another_machine(address: str, wsdl_url: str | None) -> bool:
    """Would asking this endpoint from here reach something else than its author meant?"""
    if not wsdl_url or (flag := flag_address(address)) not in ("localhost", "placeholder"):
        return False
    if flag == "localhost":
        # A file does not say where it was made, so there the fence decides.
        return wsdl_url.startswith("http") and flag_address(wsdl_url) != "localhost"
    # A name that only looks made up is real where the WSDL came from its domain.
    return host_of(address).split(".")[-2:] != host_of(wsdl_url).split(".")[-2:]


@lru_cache(maxsize=1024)
def _flag_authority(authority: str) -> Flag | None:
    authority = authority.rpartition("@")[2] if not authority.endswith("@") else authority
    if authority.startswith("["):
        host, _, port = authority[1:].partition("]")
        port = port.removeprefix(":")
    else:
        host, _, port = authority.partition(":")
    host = host.rstrip(".")
    if not host or (port and not port.isdecimal()):
        return "placeholder"
    try:
        ip = ip_address(host)
    except ValueError:
        return "placeholder" if authority.startswith("[") else _flag_name(host)
    if isinstance(ip, IPv6Address) and ip.ipv4_mapped:
        ip = ip.ipv4_mapped
    if ip.is_loopback or ip.is_unspecified:
        return "localhost"
    return None if ip.is_global else "private"


def _flag_name(host: str) -> Flag | None:
    dotted = f".{host}"
    if dotted.endswith((".localhost", ".localhost.localdomain")):
        return "localhost"
    if host in _PLACEHOLDER_HOSTS or dotted.endswith(_PLACEHOLDER_DOMAINS):
        return "placeholder"
    if _TEMPLATE.search(host):
        return "placeholder"
    return "private" if "." not in host or dotted.endswith(_PRIVATE_DOMAINS) else None
