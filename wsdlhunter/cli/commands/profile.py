"""`wsdlhunter profile`"""

from dataclasses import asdict, astuple
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wsdlhunter.cli import output
from wsdlhunter.cli.options import Json
from wsdlhunter.config import Config
from wsdlhunter.errors import UserError
from wsdlhunter.urls import origin_of, start_url

if TYPE_CHECKING:
    from wsdlhunter.extract.registry import RegistryLink, RegistryPage
    from wsdlhunter.net.fetcher import Fetched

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
    from wsdlhunter.extract.profiles.loading import builtin_profiles, load_profile

    rows = [(name, load_profile(name).description) for name in builtin_profiles()]
    output.table(("Profile", "Reads"), rows)


@group.command()
def check(
    profile: Annotated[str, typer.Argument(help="A built-in profile, a TOML file, or auto.")],
    url: Annotated[str, typer.Argument(help="A page of the registry.")],
    page_type: Annotated[
        str | None, typer.Option("--as", help="Its page type, if the URL does not tell.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Show the page type, links and fields that a profile gets from one page.

    With `auto` for the profile, show what the general reader makes of the page.

    Example: `wsdlhunter profile check my-registry.toml https://registry.example/providers`
    """
    from wsdlhunter.extract.profiles.apis import entry_urls
    from wsdlhunter.extract.profiles.loading import AUTO, load_profile
    from wsdlhunter.extract.registry import read_page

    if profile == AUTO:
        if page_type is not None:
            raise UserError("The general reader has no page types. Leave out --as.")
        _check_general(url.strip(), as_json)
        return
    rules, typed, url = load_profile(profile), url.strip(), start_url(url)
    if page_type is not None and page_type not in rules.pages:
        raise UserError(f"--as takes one of this profile's page types: {', '.join(rules.pages)}.")
    if page_type is None and rules.page_type(url) in (None, rules.start):
        url = entry_urls(rules, url)[0]
    fetched = _fetch(url, typed)
    answer = fetched.response
    content_type = answer.header(b"content-type")
    page = read_page(rules, fetched.url, answer.body, content_type, page_type=page_type)
    if page.error or not 200 <= answer.status < 300:
        words = f", saying: {page.error.rstrip('.')}" if page.error else ""
        advice = rules.hints.get(f"http-{answer.status}", "Check the address.")
        raise UserError(f"{fetched.url} answered HTTP {answer.status}{words}. {advice}")
    if as_json:
        output.json_line({"url": fetched.url, **asdict(page)})
    else:
        _show(fetched.url, page)
    if not (page.links or page.listings or page.providers):
        raise UserError(
            f"The profile {profile} gets nothing from this page. Compare its `url` patterns "
            "with the address, and its selectors with the markup."
        )


def _check_general(typed: str, as_json: bool) -> None:
    from wsdlhunter.extract.directories.preview import preview

    fetched = _fetch(start_url(typed), typed)
    answer = fetched.response
    if not 200 <= answer.status < 300:
        raise UserError(f"{fetched.url} answered HTTP {answer.status}. Check the address.")
    page = preview(fetched.url, answer.body, answer.header(b"content-type"))
    if as_json:
        output.json_line({"url": fetched.url, **asdict(page)})
    else:
        _show(fetched.url, page)
    if not (page.links or page.listings):
        raise UserError(
            "The general reader finds no service on this page, and no list that leads on. "
            "A crawl would still follow its links; a profile can say where its services are."
        )


def _fetch(url: str, typed: str) -> "Fetched":
    from wsdlhunter.net.failures import FetchError
    from wsdlhunter.net.fetcher import fetcher

    try:
        with fetcher(Config.load()) as web:
            # The origin as it was typed, which may hold a password.
            return web.get(url.replace(origin_of(url), origin_of(typed) or origin_of(url), 1))
    except FetchError as error:
        raise UserError(f"Could not fetch {url}: {error}. Check the address.") from None


def _show(url: str, page: "RegistryPage") -> None:
    output.say(url, "bold")
    output.say(f"Page type: {page.page_type or 'none'}")
    if page.links:
        output.say()
        rows = map(_link_row, page.links)
        output.table(("Leads to", "URL", "Hands down"), rows, f"Links ({len(page.links)})")
    providers = {astuple(each): each for each in page.providers}  # Rows repeat theirs.
    records: list[Any] = [*providers.values(), *page.listings]
    for record in records:
        values = asdict(record)
        if not values.get("fallback_urls"):  # No profile has a field of this name to fill.
            values.pop("fallback_urls", None)
        facts = [(f"facts: {label}", text) for label, text in values.pop("facts", {}).items()]
        fields = [(k, ", ".join(v) if isinstance(v, list) else v) for k, v in values.items()]
        output.say()
        output.table(("Field", "Value"), fields + facts, type(record).__name__)
    for warning in page.warnings:
        output.say(f"Warning: {warning}", "yellow")


def _link_row(link: "RegistryLink") -> tuple[str, str, str]:
    words = (f"{name}: {text}" for name, text in link.context.items() if isinstance(text, str))
    return f"next {link.page_type}" if link.is_next else link.page_type, link.url, "; ".join(words)
