"""The proxy that the environment names for a URL."""

from urllib.request import getproxies, proxy_bypass, proxy_bypass_environment  # type: ignore[attr-defined]

from wsdlhunter.urls import ascii_host, host_of

NAMES_ONLY = (
    "A proxy is set. Through it the address guard can check only the names of hosts, "
    "not the addresses behind them."
)


def proxy_for(url: str) -> str | None:
    proxies = getproxies()
    if not (proxy := proxies.get(url.partition(":")[0])):
        return None
    exempt = {"no": ",".join(map(ascii_host, proxies.get("no", "").split(",")))}
    if proxy_bypass(host := host_of(url)) or proxy_bypass_environment(host, exempt):
        return None
    return proxy if "://" in proxy else "http://" + proxy
