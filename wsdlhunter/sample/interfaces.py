"""The sample's second directory, which no profile reads: tables in a company's wiki."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from html import escape

from wsdlhunter.sample.model import Provider, Service
from wsdlhunter.sample.shipped import data_of, service_of

PATH = "/interfaces/"


@dataclass(frozen=True, slots=True)
class Interface:
    service: Service
    area: str
    owner: str
    environment: str


@cache
def interfaces() -> tuple[Interface, ...]:
    return tuple(
        Interface(
            service_of(entry, Provider(entry["provider"], "", range(0))),
            *(entry[key] for key in ("area", "owner", "environment")),
        )
        for entry in data_of("interfaces.toml")["service"]
    )


def service_at(endpoint_path: str) -> Service | None:
    return next((e.service for e in interfaces() if e.service.endpoint_path == endpoint_path), None)


def page(path: str, origin: str) -> str | None:
    areas = {f"{PATH}area/{each.area.lower()}": each.area for each in interfaces()}
    if path == PATH:
        links = "".join(f'<li><a href="{href}">{area}</a></li>\n' for href, area in areas.items())
        return layout("Harbour Foods wiki", f"<ul>\n{links}</ul>")
    if path not in areas:
        return None
    listed = [each for each in interfaces() if each.area == areas[path]]
    return layout(areas[path], table(listed, origin))


def table(listed: Iterable[Interface], origin: str | None = None) -> str:
    """Without an `origin`, each link leads to the service's own host."""
    rows = "".join(_row(each, origin or f"http://{each.service.provider.name}") for each in listed)
    labels = ("Interface", "Owner", "Environment", "Purpose", "Address")
    heading = "".join(f"<th>{label}</th>" for label in labels)
    return f"<table>\n<tr>{heading}</tr>\n{rows}</table>"


def _row(each: Interface, origin: str) -> str:
    service = each.service
    link = f'<a href="{escape(origin + service.wsdl_path)}">WSDL</a>'
    texts = map(escape, (service.name, each.owner, each.environment, service.description))
    return f"<tr>{''.join(f'<td>{cell}</td>' for cell in (*texts, link))}</tr>\n"


def layout(title: str, main: str) -> str:
    return f"""<!DOCTYPE html>
<html lang="en">
<head><meta charset="utf-8"><title>{title}</title></head>
<body><h1>{title}</h1>
{main}
<footer>Everything here is made up.</footer></body>
</html>
"""
