"""What a folder of logs and code named: which addresses to ask, and what to tell the user."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from wsdlhunter.extract.discovery import kinds, starts
from wsdlhunter.extract.usages.addresses import HIDDEN, is_local
from wsdlhunter.items import ENDPOINT, IMPORT, PAGE, WSDL, Gap, Link, Seed, UsageFile
from wsdlhunter.scope.addresses import Role, classify, is_named_like_a_verb, place_of
from wsdlhunter.scope.guard import address_in, zone_of
from wsdlhunter.scope.sites import Scope
from wsdlhunter.text import counted
from wsdlhunter.urls import host_of, site_of

_MOST_LISTED = 5


@dataclass(slots=True)
class Scan:
    path: str
    files: list[UsageFile] = field(default_factory=list)
    texts: int = 0  # Files other than logs that were read.
    scheme_unknown: set[str] = field(default_factory=set)
    # For each cause, the files or lines that could not be read.
    unread: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    gaps: list[Gap] = field(default_factory=list)
    _missed: dict[str, str] = field(default_factory=dict)  # A log may be read twice.

    def miss(self, cause: str, path: str, remark: str = "") -> None:
        """Of a file that may name services. A summary is read once, so it is a gap too."""
        if cause != self._missed.get(path + remark):
            self._missed[path + remark] = cause
            self.unread[cause].append(path + remark)
            self.gaps.append(Gap("limit", Path(path).as_uri(), "file", cause))

    def verdicts(self, is_fenced: bool, exclude: str = "") -> dict[str, str | None]:
        """Each address, with the reason for not asking it, if there is one."""
        addresses = sorted({usage.address for file in self.files for usage in file.usages})
        excludes = Scope((), "", exclude).excludes
        # The host that the user typed is the user's choice, whatever it is.
        typed = {site_of(file.site) for file in self.files if file.site}

        def verdict(address: str) -> str | None:
            if not address.startswith("http"):
                return "not http"
            if HIDDEN in address:
                return "token in the path"
            number = address_in(host_of(address))
            is_loopback = number is not None and zone_of(number) == "loopback" and not is_fenced
            if (is_local(address) or is_loopback) and site_of(address) not in typed:
                return "localhost"
            return "excluded" if excludes(address) else None

        return {address: verdict(address) for address in addresses}

    def seeds(self, verdicts: dict[str, str | None]) -> list[Seed]:
        asked = (address for address, against in verdicts.items() if not against)
        return [Seed(row, self._link(each), site_of(each)) for row, each in enumerate(asked, 1)]

    def unproven(self) -> Counter[str]:
        """The addresses that took POSTs with no sign of SOAP, and how many."""
        posts: Counter[str] = Counter()
        for usage in (usage for file in self.files for usage in file.unproven):
            posts[usage.address] += usage.requests or 0
        return posts

    def lines(self, verdicts: dict[str, str | None]) -> list[str]:
        logs = [file for file in self.files if file.is_log]
        found = counted(len(verdicts), "SOAP address", "SOAP addresses")
        read = f"{counted(len(logs), 'log')} and {counted(self.texts, 'other file')}"
        lines = [f"Usages: {found} in {read}"]
        if times := [t for log in logs for t in (log.first_request, log.last_request) if t]:
            period = f"{min(times):%Y-%m-%d %H:%M} to {max(times):%Y-%m-%d %H:%M} UTC"
            requests = counted(sum(log.requests for log in logs), "request")
            lines.append(f"The logs cover {period}, with {requests}")
        if reasons := Counter(filter(None, verdicts.values())):
            lines.append("Not asked: " + ", ".join(f"{why} {n:,}" for why, n in reasons.items()))
        if damaged := [log for log in logs if log.unreadable]:
            places = [f"{log.path}:{log.first_unreadable}" for log in damaged]
            total = counted(sum(log.unreadable for log in damaged), "line")
            lines.append(f"Could not read {total} of the logs, beginning at {_listed(places)}")
        if unproven := self.unproven():
            lines.append(
                f"Paths that took POSTs with no sign of SOAP: {len(unproven):,}. They count only "
                "where the catalog knows a service; `wsdlhunter crawl --dry-run` lists them"
            )
        return lines + [f"{cause}: {_listed(places)}" for cause, places in self.unread.items()]

    def _link(self, address: str) -> Link:
        link = starts.start_link(address, bare=False)
        link.kind = WSDL if link.kind == WSDL else ENDPOINT
        if address in self.scheme_unknown:
            scheme, _, rest = address.partition("://")
            other = f"{'http' if scheme == 'https' else 'https'}://{rest}"
            link.context = {**(link.context or {}), kinds.ELSE: [other]}
        return link


def leaves_endpoint(link: Link, endpoint: str) -> bool:
    """A file that names an endpoint is no leave to read its site."""
    if link.kind in (PAGE, IMPORT) or link.redirect:
        return link.kind == PAGE
    own, place = place_of(endpoint).rstrip("/"), place_of(link.url).rstrip("/")
    if (place + "/").startswith(own + "/") and (place == own or link.kind != kinds.PROBE):
        return False
    # Its WSDL may lie beside it, or under the name of its back end. A verb may be an operation.
    (own_folder, _, own_name), (folder, _, name) = own.rpartition("/"), place.rpartition("/")
    if place == own_folder and is_named_like_a_verb(endpoint):
        return False
    is_near = name == own_name or (name.endswith(".wsdl") and folder == own_folder)
    return not (is_near and classify(link.url)[1] in (Role.WSDL, Role.LIKELY))


def _listed(places: list[str]) -> str:
    more = len(places) - _MOST_LISTED
    return ", ".join(places[:_MOST_LISTED]) + (f" and {more:,} more" if more > 0 else "")
