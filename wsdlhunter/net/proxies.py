"""The proxy that the environment names for a URL."""

from urllib import request

from wsdlhunter.urls import ascii_host, host_of

NAMES_ONLY = (
    "A proxy is set. Through it the address guard can check only the names of hosts, "
    "not the addresses behind them."
)


def proxy_for(url: str) -> str | None:
    proxies = request.getproxies()
    if not (proxy := proxies.get(url.partition(":")[0])):
        return None
    exempt = {"no": ",".join(map(ascii_host, proxies.get("no", "").split(",")))}
    host = host_of(url)
    if request.proxy_bypass(host) or request.proxy_bypass_environment(host, exempt):  # type: ignore[attr-defined]
        return None
    return proxy if "://" in proxy else "http://" + proxy
