"""The sample registry's HTML."""

from html import escape
from urllib.parse import quote

from wsdlhunter.sample.model import Provider, Registry, Service

# Small pages make the shipped sample show paging; large registries would drown in them.
_SMALL_REGISTRY = 100
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_SERVERS = {
    "asmx": "Microsoft-IIS/6.0",
    "wcf": "Microsoft-IIS/7.5",
    "axis": "Apache-Coyote/1.1",
    "cxf": "Jetty(7.2)",
    "metro": "GlassFish v3",
}


def layout(title: str, main: str) -> str:
    return f"""<!DOCTYPE html>
<html lang="en">
<head><meta charset="utf-8"><title>{escape(title)} | Sample registry</title></head>
<body>
<header><h1><a href="/">Sample registry</a></h1>
<nav><a href="/providers">Providers</a> <a href="/tags/weather">Popular tag</a>
<a href="/login">Sign in</a></nav></header>
<main><h2>{escape(title)}</h2>
{main}
</main>
<footer>Everything here is made up. <a href="/about">About this registry</a></footer>
</body>
</html>
"""


def home(registry: Registry) -> str:
    count = f"{len(registry.services):,} services"
    return layout("Welcome", f'<p>{count}, <a href="/providers">by provider</a>.</p>')


def provider_list(registry: Registry, page: int) -> str:
    size = 8 if len(registry.services) < _SMALL_REGISTRY else 50
    shown = registry.providers[page * size : (page + 1) * size]
    items = "".join(f'<li><a href="{each.path}">{each.name}</a></li>\n' for each in shown)
    pager = _pager("/providers?p=", page, (page + 1) * size < len(registry.providers))
    return layout("Providers", f"<ul>\n{items}</ul>\n{pager}")


def provider_page(registry: Registry, provider: Provider, page: int) -> str:
    size = 4 if len(registry.services) < _SMALL_REGISTRY else 10
    numbers = provider.service_numbers
    items = ""
    for number in numbers[page * size : (page + 1) * size]:
        service = registry.services[number]
        link = f'<a href="{service.path}">{service.name}</a>'
        items += f'<li class="web_service">{link} <small>{_tags(service)}</small></li>\n'
    stem = f"{provider.path}?tab=servicelist&amp;p="
    pager = _pager(stem, page, (page + 1) * size < len(numbers))
    facts = _definitions({"Country": escape(provider.country), "Services": str(len(numbers))})
    return layout(provider.name, f"{facts}\n<ul>\n{items}</ul>\n{pager}")


def service_page(service: Service, origin: str) -> str:
    provider, day, share = service.provider, service.monitored_since, service.availability
    facts = {
        "Provider": f'<a href="{provider.path}">{provider.name}</a>',
        "Country": escape(provider.country),
        "WSDL File": f'<input size="80" value="{escape(origin + service.wsdl_path)}" readonly>',
        "Server": _SERVERS[service.stack],
        "Monitored since": f"{_MONTHS[day.month - 1]} {day.day}, {day.year}" if day else "",
        "Availability": "n/a" if share is None else f"{share:g}%",
        "Description": escape(service.description),
        "Tags": _tags(service),
    }
    return layout(service.name, _definitions(facts))


def _tags(service: Service) -> str:
    return " ".join(f'<a href="/tags/{quote(tag)}">{escape(tag)}</a>' for tag in service.tags)


def _definitions(facts: dict[str, str]) -> str:
    rows = (f"<dt>{label}:</dt> <dd>{value}</dd>\n" for label, value in facts.items() if value)
    return f"<dl>\n{''.join(rows)}</dl>"


def _pager(stem: str, page: int, has_more: bool) -> str:
    onward = f' <a class="next" href="{stem}{page + 1}">next page</a>' if has_more else ""
    return f"<p>Page {page + 1}{onward}</p>"
