"""Show where a crawl would start, without contacting anything or opening the catalog."""

from collections import Counter
from pathlib import Path
from urllib.parse import urlsplit

from wsdlhunter.cli import output
from wsdlhunter.config import Config
from wsdlhunter.errors import UserError
from wsdlhunter.extensions.summary import skipped_line
from wsdlhunter.extract.seeds.start_urls import load_seeds
from wsdlhunter.ingest import usages
from wsdlhunter.scope.guard import Guard, address_in, zone_of
from wsdlhunter.urls import host_of

_MOST_UNPROVEN = 50


def preview(arguments: dict[str, str], settings: dict[str, str]) -> None:
    if not (path := arguments.get("seeds")):
        raise UserError("--dry-run shows what a file or folder leads to. Give one with --seeds.")
    config = Config.load(settings.get)
    guard = Guard(config.fence)
    if not usages.holds_usages(path):
        file = load_seeds(path)
        rows = [(each.row, each.url, _refusal(guard, each.url) or "crawl") for each in file.rows]
        output.table(("row", "address", "would"), rows)
        if file.skipped:
            output.note(skipped_line(file.skipped))
        return
    scan = usages.scan(path, arguments.get("url"), config.files_folder)
    verdicts = scan.verdicts(bool(config.fence), arguments.get("exclude", ""))
    calls, sources = Counter[str](), dict[str, str]()
    for read in scan.files:
        for usage in read.usages:
            calls[usage.address] += usage.requests or 0
            line = f":{usage.line}" if usage.line else ""
            sources.setdefault(usage.address, Path(read.path).name + line)
    table = [
        (
            url,
            f"skip: {why}" if why else _refusal(guard, url) or "ask",
            calls[url] or "",
            sources[url],
        )
        for url, why in verdicts.items()
    ]
    table += [
        (url, "skip: no sign of SOAP", posts, "")
        for url, posts in scan.unproven().most_common(_MOST_UNPROVEN)
    ]
    output.table(("address", "would", "requests", "named in"), table)
    output.note(
        "\n".join([*scan.lines(verdicts), "Nothing was contacted, and nothing was stored."])
    )


def _refusal(guard: Guard, url: str) -> str | None:
    """As far as that can be told without looking a name up."""
    host, port = host_of(url), urlsplit(url).port or (443 if url.startswith("https") else 80)
    if address := address_in(host):
        refusal = guard.check_address(host, address, port, zone_of(address))
    else:
        refusal = guard.check_name(host, port)
    return f"skip: {refusal.reason}" if refusal else None
