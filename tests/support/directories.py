"""Made-up directories in several layouts, none of which a built-in profile reads.

Each fills a `Web`, and returns what every listing should hold, by its WSDL's address. `needed`
gathers the pages that even an exact profile would have to fetch.
"""

import json
from dataclasses import dataclass
from itertools import product

from tests.support.documents import wsdl
from tests.support.web import Reply, xml

THINGS = ("Parcel", "Invoice", "Weather", "Tariff", "Permit", "Harbour", "Ticket", "Meter")
DEEDS = ("Lookup", "Export", "Check", "Archive", "Quote", "Alert", "Booking", "Report")
AREAS = ("Logistics", "Finance", "Climate", "Travel")
COUNTRIES = ("Belgique", "Canada", "Suisse")
FIRMS = ("Alder", "Birch", "Cedar", "Damson", "Elm", "Fir", "Ginkgo", "Hazel", "Ivy", "Juniper")


@dataclass(frozen=True)
class Entry:
    number: int
    name: str
    provider: str
    country: str
    category: str
    description: str
    wsdl_url: str


def pages_of(entries, size):
    return list(enumerate((entries[n : n + size] for n in range(0, len(entries), size)), 1))


def link(href, text):
    return f'<a href="{href}">{text}</a>'


def items(lines):
    return f"<ul>{''.join(f'<li>{line}</li>' for line in lines)}</ul>"


class Directory:
    start = "/"
    fields = ("name", "provider", "description")

    def __init__(self, web, size):
        self.web, self.needed, self.entries = web, {"/robots.txt"}, []
        names = ["".join(pair) for pair in product(THINGS, DEEDS)]
        for n in range(size):
            name = names[n % len(names)] + ("" if n < len(names) else f"V{n // len(names)}")
            firm, path = n * 7 % len(FIRMS), f"/soap/{name}?wsdl"
            self.page(path, xml(wsdl(name)))
            about = (f"{FIRMS[firm]} Systems", COUNTRIES[firm % 3], AREAS[n // 3 % len(AREAS)])
            text = f"Handles each {name.lower()} request within the working day."
            self.entries.append(Entry(n + 100, name, *about, text, web.url + path))
        self.publish()

    def page(self, path, body, needed=True):
        self.web.routes[path] = body
        self.needed |= {path} if needed else set()

    def having(self, **values):
        return [e for e in self.entries if all(getattr(e, k) == v for k, v in values.items())]

    @property
    def expected(self):
        return {e.wsdl_url: tuple(getattr(e, name) for name in self.fields) for e in self.entries}

    def found(self, hunter):
        rows = hunter.rows(f"SELECT wsdl_url, {', '.join(self.fields)} FROM listings")
        assert len(rows) == len({row[0] for row in rows}), "a service is listed twice"
        return {row[0]: tuple(row[1:]) for row in rows}


class Shop(Directory):
    """German cards, with sorting, filters, tabs, news and a translation.

    Only a filter tells a service's category, and each list adds its own `from` to a link.
    """

    fields = (*Directory.fields, "category")

    def publish(self):
        for root in ("", "/en"):
            self.frame(root, "/", "Marktplatz", link(f"{root}/katalog", "Zum Katalog"), not root)
            for area, order in product(("", *AREAS), ("", "name", "neu")):
                self.catalogue(root, area, order)
            for entry in self.entries:
                self.service(root, entry)
            news = (
                link(f"{root}/aktuelles/{n}", f"Meldung {THINGS[n % 8]} {n}") for n in range(40)
            )
            self.frame(root, "/aktuelles", "Aktuelles", items(news))
            for n in range(40):
                self.frame(root, f"/aktuelles/{n}", f"Meldung {n}", "<p>Es gibt Neues.</p>")
            self.frame(root, "/impressum", "Impressum", "<p>Ein erfundener Marktplatz.</p>")

    def frame(self, root, path, title, main, needed=False):
        menu = {"/": "Start", "/katalog": "Katalog", "/aktuelles": "Aktuelles"}
        menu = [link(root + href, text) for href, text in menu.items()]
        menu.append(link(path, "Deutsch") if root else link("/en" + path, "English"))
        body = f"<title>{title}</title><body><nav>{items(menu)}</nav><h1>{title}</h1>{main}"
        self.page(root + path, f"{body}<footer>{link(root + '/impressum', 'Impressum')}", needed)

    def catalogue(self, root, area, order):
        def at(area=area, order=order, page=1):
            query = {"kategorie": area.lower(), "sortierung": order, "seite": page > 1 and page}
            return "/katalog?".rstrip("?" * (not any(query.values()))) + "&".join(
                f"{name}={value}" for name, value in query.items() if value
            )

        entries = self.having(category=area) if area else self.entries
        entries = {"name": sorted(entries, key=lambda e: e.name), "neu": entries[::-1]}.get(
            order, entries
        )
        tools = " ".join(link(root + at(area=each), each) for each in AREAS)
        tools += f"<p>Sortieren: {link(root + at(order='name'), 'A bis Z')} "
        tools += link(root + at(order="neu"), "Neueste zuerst") + "</p>"
        pages = pages_of(entries, 10)
        for number, shown in pages:
            source = AREAS.index(area) + 1 if area else 0
            cards = "".join(
                f"<div><h3>{link(f'{root}/dienst?id={e.number}&from={source}', e.name)}"
                f"</h3><p>{e.description}</p></div>"
                for e in shown
            )
            more = link(root + at(page=number + 1), "Nächste Seite") * (number < len(pages))
            main = f"<div>{tools}</div><div>{cards}</div><p>{more}</p>"
            self.frame(root, at(page=number), "Katalog", main, not (root or order))

    def service(self, root, entry):
        tabs = {"bewertungen": "Bewertungen", "melden": "Fehler melden"}
        main = (
            f"<dl><dt>Anbieter<dd>{entry.provider}<dt>WSDL<dd>{link(entry.wsdl_url, 'hier')}</dl>"
        )
        for path, text in tabs.items():
            main += link(f"{root}/{path}/{entry.number}", text) + " "
            self.frame(root, f"/{path}/{entry.number}", text, "<p>Noch keine Einträge.</p>")
        for source in range(len(AREAS) + 1):
            path = f"/dienst?id={entry.number}&from={source}"
            self.frame(root, path, entry.name, main, not (root or source))


class Tree(Directory):
    """French lists by country and provider, and by category, with a sidebar and breadcrumbs.

    A service's page gives only its name, description and WSDL.
    """

    fields = (*Directory.fields, "country", "category")

    def publish(self):
        countries = items(link(f"/pays/{each.lower()}", each) for each in COUNTRIES)
        self.frame("/", "Annuaire", countries + link("/rubriques/tout", "Commerce"))
        areas = (f"{link(f'/rubriques/{a.lower()}', f'{a} ({len(AREAS)})')}" for a in AREAS)
        self.frame("/rubriques/tout", "Commerce", items(areas))
        for area in AREAS:
            up = link("/rubriques/tout", "Commerce")
            self.paged(f"/rubriques/{area.lower()}", area, self.having(category=area), up)
        for country in COUNTRIES:
            firms = sorted({e.provider for e in self.having(country=country)})
            paths = {firm: f"/fournisseurs/{firm.split()[0].lower()}" for firm in firms}
            rows = items(link(path, firm) for firm, path in paths.items())
            self.frame(f"/pays/{country.lower()}", country, rows)
            for firm, path in paths.items():
                self.paged(path, firm, self.having(provider=firm))
        for e in self.entries:
            main = f"<p>{e.description}</p><p>WSDL : {link(e.wsdl_url, e.wsdl_url)}</p>"
            self.frame(f"/fiche/{e.number}.html", e.name, main)

    def frame(self, path, title, main):
        newest = items(link(f"/fiche/{e.number}.html", e.name) for e in self.entries[-3:])
        aside = f'<div id="cote"><h4>Nouveautés</h4>{newest}</div>'
        self.page(
            path, f"<title>{title}</title>{link('/', 'Accueil')}<h1>{title}</h1>{main}{aside}"
        )

    def paged(self, path, title, entries, before=""):
        pages = pages_of(entries, 6)
        hrefs = {n: path if n == 1 else f"{path}/page/{n}" for n, _ in pages}
        for number, shown in pages:
            near = (link(href, n) for n, href in hrefs.items() if abs(n - number) == 1)
            rows = items(link(f"/fiche/{e.number}.html", e.name) for e in shown)
            heading = title if number == 1 else f"{title}, page {number}"
            self.frame(hrefs[number], heading, f"{before}{rows}<p>{' '.join(near)}</p>")

    @property
    def expected(self):
        return {url: (*v[:-1], f"Commerce / {v[-1]}") for url, v in super().expected.items()}


class Api(Directory):
    """JSON in pages that only an offset and a total tell of, with a document for each service."""

    start = "/api/services"

    def publish(self):
        def answer(data):
            return Reply(json.dumps(data), content_type="application/json")

        for number, shown in pages_of(self.entries, 3):
            offset = 3 * (number - 1)
            rows = [
                {"name": e.name, "owner": e.provider, "href": f"/api/services/{e.number}"}
                for e in shown
            ]
            data = {"offset": offset, "total": len(self.entries), "items": rows}
            self.page(self.start + f"?offset={offset}" * bool(offset), answer(data))
        for e in self.entries:
            data = {"name": e.name, "summary": e.description, "wsdlUrl": e.wsdl_url}
            self.page(f"/api/services/{e.number}", answer(data))


class Table(Directory):
    """A Chinese table of many short pages, whose pager has no word that the crawler knows."""

    def publish(self):
        self.page("/", f"<h1>服务目录</h1>{link('/list_1.html', '全部服务')}")
        pages = pages_of(self.entries, 3)
        for number, shown in pages:
            rows = "".join(
                f"<tr><td>{e.name}<td>{e.provider}<td>{e.description}<td>{link(e.wsdl_url, 'WSDL')}"
                for e in shown
            )
            more = link(f"/list_{number + 1}.html", "往后翻") * (number < len(pages))
            table = f"<table><tr><th>服务名称<th>提供者<th>说明<th>地址{rows}</table>"
            self.page(f"/list_{number}.html", f"<h1>全部服务</h1>{table}{more}")


LAYOUTS = (Shop, Tree, Api, Table)
