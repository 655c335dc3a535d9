"""A company's intranet of several hosts. No DNS knows them, so the sample is their HTTP proxy."""

from base64 import b64encode
from datetime import datetime, timedelta
from functools import cache
from typing import Any

from wsdlhunter.sample.interfaces import Interface, layout, table
from wsdlhunter.sample.model import Service
from wsdlhunter.sample.shipped import data_of, on_own_host
from wsdlhunter.sample.site import MISSING, Reply, endpoint, html

DOMAIN = "harbour.internal"
WIKI = f"wiki.{DOMAIN}"

_LOGIN = "Basic " + b64encode(b"guest:harbour").decode()
_HOME = f"""<ul>
<li><a href="/interfaces">Interfaces</a></li>
<li><a href="/hr">Human resources</a></li>
<li><a href="http://wms.{DOMAIN}/">Warehouse</a></li>
</ul>"""
_WEB_CONFIG = f"""<configuration>
  <system.serviceModel>
    <client>
      <endpoint address="http://wms.{DOMAIN}/Docks.svc" binding="basicHttpBinding" />
      <endpoint address="net.tcp://mq.{DOMAIN}/Orders.svc" binding="netTcpBinding" />
    </client>
  </system.serviceModel>
</configuration>
"""


@cache
def _entries() -> list[tuple[Service, dict[str, Any]]]:
    return [(on_own_host(entry), entry) for entry in data_of("intranet.toml")["service"]]


def reply(host: str, target: str, authorization: str) -> Reply:
    path, _, query = target.partition("?")
    if host + path == f"{WIKI}/":
        return html(layout("Harbour Foods wiki", _HOME))
    if host + path == f"{WIKI}/hr" and authorization != _LOGIN:
        return html("<title>401</title><p>Please sign in.</p>", 401)
    listed = []
    for service, entry in _entries():
        if service.address == f"http://{host}{path}":
            return endpoint(service, query, f"http://{host}")
        if entry.get("page") == host + path:
            listed.append(Interface(service, "", entry["owner"], entry["environment"]))
    return html(layout("Interfaces", table(listed))) if listed else MISSING


def files() -> dict[str, str]:
    """What the company's administrators hand over: a gateway's log and a client's settings."""
    calls = [
        (service, caller)
        for service, entry in _entries()
        for caller, count in entry.get("calls", {}).items()
        for _ in range(count)
    ]
    log = "#Fields: date time c-ip cs-host cs-method cs-uri-stem sc-status\n"
    for number, (service, caller) in enumerate(calls):
        time = datetime(2025, 3, 3) + number * timedelta(weeks=1) / len(calls)
        place = f"{service.provider.name} POST {service.endpoint_path}"
        log += f"{time:%Y-%m-%d %H:%M:%S} {caller} {place} 200\n"
    return {"gateway.log": log, "web.config": _WEB_CONFIG}
