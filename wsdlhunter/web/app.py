"""Put the server together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from threading import Thread

from fastapi import FastAPI

from wsdlhunter import __version__
from wsdlhunter.catalog.browse.inventory import InventoryFilters
from wsdlhunter.catalog.browse.overview import overview
from wsdlhunter.catalog.browse.providers import Providers
from wsdlhunter.catalog.database import NoCatalog
from wsdlhunter.catalog.search.query import prepare
from wsdlhunter.config import Config
from wsdlhunter.errors import UserError
from wsdlhunter.web import rendering
from wsdlhunter.web.access import Access, Gate
from wsdlhunter.web.api import activity, downloads, services
from wsdlhunter.web.api import inventory as inventory_api
from wsdlhunter.web.api import search as search_api
from wsdlhunter.web.catalog_handle import CatalogHandle
from wsdlhunter.web.context import Server
from wsdlhunter.web.crawls import Crawls
from wsdlhunter.web.failures import Problem, failure, handle_failures
from wsdlhunter.web.pages import changes, crawl, home, inventory, runs, search, service


def create_app(config: Config, access: Access, allow_crawl: bool = False) -> FastAPI:
    """Only a server that can crawl may start without a catalog."""
    catalogs = CatalogHandle(config)
    try:
        catalogs.catalog()
    except NoCatalog as error:
        if not allow_crawl:
            raise UserError(f"{error} With --allow-crawl, the browser can make it.") from None
    server = Server(catalogs, access, Crawls(catalogs) if allow_crawl else None)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        Thread(target=warm, args=(catalogs,), daemon=True).start()
        yield
        if server.crawls:
            server.crawls.close()
        catalogs.close()

    app = FastAPI(
        title="wsdlhunter",
        summary="Read a catalog of SOAP services.",
        version=__version__,
        openapi_url="/api/v1/openapi.json",
        # FastAPI's own documentation pages load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        lifespan=lifespan,
    )
    app.state.server = server
    for module in (search_api, inventory_api, services, activity, downloads):
        app.include_router(module.router, prefix="/api/v1", responses={"4XX": {"model": Problem}})
    for module in (rendering, home, search, inventory, service, changes, runs, crawl):
        app.include_router(module.router, include_in_schema=False)
    handle_failures(app)
    app.add_middleware(Gate, access=access, refuse=failure)
    return app


def warm(catalogs: CatalogHandle) -> None:
    """Do the slow first reads before anyone waits for them. A page reports any failure."""
    with suppress(UserError):
        catalogs.totals(overview)
        with catalogs.catalog().reading() as connection:
            prepare(connection)
        catalogs.totals(home.charts)
        inventory.inventory_totals(catalogs)
        catalogs.inventory_facets(InventoryFilters())
        catalogs.totals(Providers)
