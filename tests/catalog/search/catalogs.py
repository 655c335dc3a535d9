"""Catalogs that are written in process, for tests that only read."""

from dataclasses import replace

from sqlalchemy import insert

from wsdlhunter.catalog import reindex, schema
from wsdlhunter.catalog.columns import now
from wsdlhunter.catalog.database import Catalog
from wsdlhunter.config import Config
from wsdlhunter.urls import url_key


def new_catalog(folder, database):
    config = replace(Config.load(), db=database or str(folder / "catalog.db"))
    return Catalog.open(config, create=True)


def add_service(catalog, name, operations=(), listing=None, protocols=(), probes=(), **columns):
    """`probes` are (run, target, up)."""

    def work(connection):
        def add(table, **values):
            return connection.execute(insert(table).values(values))

        moment = now()
        row = {"name": name, "kind": "service", "complete": True, **columns}
        row |= {"location": url_key(f"http://x/{name}/{columns}")}
        [number] = add(
            schema.service, first_seen=moment, last_seen=moment, **row
        ).inserted_primary_key
        for position, each in enumerate(operations):
            add(schema.operation, service_id=number, position=position, name=each)
        for position, each in enumerate(protocols):
            add(schema.endpoint, service_id=number, position=position, protocol=each)
        for run, target, up in probes:
            values = {"run_id": run, "target": target, "up": up, "checked_at": now()}
            add(schema.probe, service_id=number, url="http://x/", **values)
        if listing is not None:
            values = {"registry": "r", "key": number, "url": "http://r/", "name": name, "tags": []}
            values |= {"facts": {}, "run_id": 1, "seed": 0, "last_seen": moment, **listing}
            add(schema.listing, service_id=number, **values)
        reindex.services(connection, [number])
        return number

    return catalog.write(work)


def page_key(name):
    return url_key(f"http://site.example/{name}")


def add_page(catalog, name, text, links=(), title="", source="site.example"):
    values = {"key": page_key(name), "url": f"http://site.example/{name}", "host": "site.example"}
    values |= {"source": source, "title": title, "text": text, "seen_at": now()}
    statement = insert(schema.page).values(links=list(map(page_key, links)) or None, **values)
    catalog.write(lambda c: reindex.pages(c, c.execute(statement).inserted_primary_key))
