"""`wsdlhunter serve`"""

from contextlib import suppress
from importlib.util import find_spec
from typing import Annotated

import typer

from wsdlhunter.cli import output
from wsdlhunter.cli.options import Db, config_for
from wsdlhunter.errors import UserError

app = typer.Typer()

_WEB_EXTRA = ("fastapi", "jinja2", "python_multipart", "uvicorn")


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    allow_crawl: Annotated[
        bool, typer.Option("--allow-crawl", help="Offer a form that starts crawls.")
    ] = False,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Also answer to this host name.")
    ] = None,
    db: Db = None,
) -> None:
    """Browse and search the catalog in a browser, with a JSON API under /api/v1.

    Example: `wsdlhunter serve --port 8080 --allow-crawl`
    """
    if missing := [name for name in _WEB_EXTRA if not find_spec(name)]:
        raise UserError(
            f"`serve` needs {', '.join(missing)}. Install wsdlhunter's `web` extra: "
            'pip install "wsdlhunter[web]"'
        )
    from wsdlhunter.web import server

    with suppress(KeyboardInterrupt):
        server.serve(config_for(db), host, port, allow_host or [], allow_crawl, output.note)
