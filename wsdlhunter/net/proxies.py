"""The proxy that the environment names for a URL."""

from contextlib import suppress
from ipaddress import ip_network
from urllib import request
from urllib.parse import urlsplit

from wsdlhunter.scope.guard import address_in
from wsdlhunter.urls import ascii_host, host_of

NAMES_ONLY = (
    "A proxy is set. Through it the address guard can check only the names of hosts, "
    "not the addresses behind them."
)


def proxy_for(url: str) -> str | None:
    proxies = request.getproxies()
    if not (proxy := proxies.get(url.partition(":")[0])):
        return None
    return None if is_exempt(url) else proxy if "://" in proxy else "http://" + proxy


def is_exempt(url: str) -> bool:
    """Does no_proxy name it? As in curl, a CIDR matches addresses, and no name is looked up."""
    host, entries = host_of(url), request.getproxies().get("no", "").replace(",", " ").split()
    if address := address_in(host):
        for entry in entries:
            with suppress(ValueError):
                if address in ip_network(entry.strip("[]"), strict=False):
                    return True
    names = {"no": ",".join(ascii_host(each.removeprefix("*.")) for each in entries)}
    place = f"{host}:{urlsplit(url).port or (443 if url.startswith('https') else 80)}"
    return bool(request.proxy_bypass(host) or request.proxy_bypass_environment(place, names))  # type: ignore[attr-defined]
