"""The proxy that the environment names for a URL."""

from urllib.request import getproxies, proxy_bypass

from wsdlhunter.urls import host_of

NAMES_ONLY = (
    "A proxy is set. Through it the address guard can check only the names of hosts, "
    "not the addresses behind them."
)


def proxy_for(url: str) -> str | None:
    proxy = getproxies().get(url.partition(":")[0])
    if not proxy or proxy_bypass(host_of(url)):
        return None
    return proxy if "://" in proxy else "http://" + proxy
