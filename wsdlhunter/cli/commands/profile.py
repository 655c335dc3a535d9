"""`wsdlhunter profile`"""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wsdlhunter.cli import output
from wsdlhunter.cli.options import Json
from wsdlhunter.config import Config
from wsdlhunter.errors import UserError
from wsdlhunter.urls import start_url

if TYPE_CHECKING:
    from wsdlhunter.extract.registry import RegistryPage

app = typer.Typer()
group = typer.Typer(no_args_is_help=True)
app.add_typer(
    group,
    name="profile",
    help="Work with registry profiles.\n\nExample: `wsdlhunter profile list`",
)


@group.command("list")
def list_profiles() -> None:
    """List the built-in profiles.

    Example: `wsdlhunter profile list`
    """
    from wsdlhunter.extract.profile import builtin_profiles, load_profile

    rows = [(name, load_profile(name).description) for name in builtin_profiles()]
    output.table(("Profile", "Reads"), rows)


@group.command()
def check(
    profile: Annotated[str, typer.Argument(help="A built-in profile or a TOML file.")],
    url: Annotated[str, typer.Argument(help="A page of the registry.")],
    page_type: Annotated[
        str | None, typer.Option("--as", help="Its page type, if the URL does not tell.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Show the page type, links and fields that a profile gets from one page.

    Example: `wsdlhunter profile check my-registry.toml https://registry.example/providers`
    """
    from wsdlhunter.extract.profile import load_profile
    from wsdlhunter.extract.registry import read_page
    from wsdlhunter.net.failures import FetchError
    from wsdlhunter.net.fetcher import fetcher

    rules, url = load_profile(profile), start_url(url)
    if page_type is not None and page_type not in rules.pages:
        raise UserError(f"--as takes one of this profile's page types: {', '.join(rules.pages)}.")
    try:
        with fetcher(Config.load()) as web:
            fetched = web.get(url)
    except FetchError as error:
        raise UserError(f"Could not fetch {url}: {error}. Check the address.") from None
    answer = fetched.answer
    if not 200 <= answer.status < 300:
        raise UserError(f"{fetched.url} answered HTTP {answer.status}. Check the address.")
    content_type = answer.header(b"content-type")
    page = read_page(rules, fetched.url, answer.body, content_type, page_type=page_type)
    if as_json:
        output.json_line({"url": fetched.url, **asdict(page)})
    else:
        _show(fetched.url, page)
    if not (page.links or page.listings or page.providers):
        raise UserError(
            f"The profile {profile} gets nothing from this page. Compare its `url` patterns "
            "with the address, and its selectors with the markup."
        )


def _show(url: str, page: "RegistryPage") -> None:
    output.say(url, "bold")
    output.say(f"Page type: {page.page_type or 'none'}")
    if page.links:
        rows = [(f"next {k.page_type}" if k.is_next else k.page_type, k.url) for k in page.links]
        output.say()
        output.table(("Leads to", "URL"), rows, f"Links ({len(rows)})")
    records: list[Any] = [*page.providers, *page.listings]
    for record in records:
        values = asdict(record)
        facts = [(f"facts: {label}", text) for label, text in values.pop("facts", {}).items()]
        fields = [(k, ", ".join(v) if isinstance(v, list) else v) for k, v in values.items()]
        output.say()
        output.table(("Field", "Value"), fields + facts, type(record).__name__)
    for warning in page.warnings:
        output.say(f"Warning: {warning}", "yellow")
