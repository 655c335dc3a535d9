"""`wsdlhunter crawl`"""

from typing import Annotated

import typer

from wsdlhunter.cli.options import Db
from wsdlhunter.errors import UserError

app = typer.Typer()


@app.command()
def crawl(
    url: Annotated[str | None, typer.Argument(help="Where to start. Default: the sample.")] = None,
    spider: Annotated[
        str | None,
        typer.Option(
            help="site, seekda-like (for a directory of services), uddi or monitor. "
            "Default: seekda-like if a profile fits the URL, else site."
        ),
    ] = None,
    profile: Annotated[str | None, typer.Option(help="A built-in profile or a TOML file.")] = None,
    seeds: Annotated[
        str | None,
        typer.Option(help="A file of hosts; or a file or folder of logs, configuration or code."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only show what --seeds would have it contact.")
    ] = False,
    pace: Annotated[
        str | None, typer.Option(help="polite (the default), or full for your own servers.")
    ] = None,
    argument: Annotated[
        list[str] | None,
        typer.Option(
            "-a",
            metavar="NAME=VALUE",
            help="A spider argument, such as scope=*.corp.example, depth=4 or retry=1.",
        ),
    ] = None,
    setting: Annotated[
        list[str] | None,
        typer.Option("-s", metavar="NAME=VALUE", help="A setting of wsdlhunter or Scrapy."),
    ] = None,
    output: Annotated[
        list[str] | None,
        typer.Option(
            "-o", metavar="FILE", help="Also append the services to a .jsonl or .csv file."
        ),
    ] = None,
    db: Db = None,
) -> None:
    """Find the services of a site, a registry or a log, and add them to the catalog.

    If it is stopped, the same command resumes it.

    Example: `wsdlhunter crawl https://intranet.example --pace full -a depth=4`
    """
    named = {"url": url, "profile": profile, "seeds": seeds, "pace": pace}
    arguments = {name: value for name, value in named.items() if value is not None}
    arguments |= _split("-a", argument)
    settings = _split("-s", setting) | ({"WSDLHUNTER_DB": db} if db else {})
    if dry_run:
        from wsdlhunter.cli.previewing import preview

        preview(arguments, settings)
        return
    from wsdlhunter.frontier.writer_process import start_early

    start_early()
    from wsdlhunter.cli.crawling import run_spider

    raise typer.Exit(run_spider(spider, arguments, settings, output or []))


def _split(flag: str, pairs: list[str] | None) -> dict[str, str]:
    if any("=" not in pair for pair in pairs or ()):
        raise UserError(f"{flag} takes NAME=VALUE, with the equals sign.")
    return {name: value for name, _, value in (pair.partition("=") for pair in pairs or ())}
