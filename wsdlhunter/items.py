"""What travels along the chain: links in, visits to the catalog, services out."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, Generic, Literal, TypedDict, TypeVar

Zone = Literal["public", "private", "loopback"]
Origin = Literal["crawl", "sample", "archive", "file", "monitor"]
GapKind = Literal[
    "out-of-scope", "login", "script", "no-metadata", "unreachable", "robots", "limit"
]

# Kinds of link that the chain itself knows. A spider adds its own page types.
PAGE = "page"
WSDL = "wsdl"
IMPORT = "import"
ENDPOINT = "endpoint"

# In a link's context and a capture's headers: the SOAP version of WS-MetadataExchange.
MEX = "mex"

# Enough to ask conditionally, decode the body and name the stack. Never cookies.
KEPT_HEADERS = (
    "content-type",
    "etag",
    "last-modified",
    "server",
    "x-powered-by",
    "x-aspnet-version",
)

# Imports go first, so that few roots are ever left waiting for them.
IMPORT_PRIORITY = 1000
WSDL_PRIORITY = 900
# A URL with a priority below zero is leased only when its host has no other left.
LAST_PRIORITY = -100

SUBJECTS = ("provider", "country", "category")  # What a page hands down to those that it lists.

DEPTH = "depth"  # The name of the limit on a link's distance from its start URL.


@dataclass(slots=True)
class Link:
    """A URL for the frontier."""

    url: str
    kind: str = PAGE
    priority: int = 0
    hops: int = 1  # What it adds to the depth.
    context: dict[str, Any] | None = None  # JSON, handed back with the task.
    identity: str | None = None  # Tells requests to one URL apart, such as POSTs.
    redirect: bool = False
    again: bool = False  # Fetch it even if this run already has.
    key: int = 0  # Set when the link is folded into a visit.
    temporary: bool = False  # Of a redirect: what it leads to only stands in for the URL.
    place: str | None = None  # Where on its page an ordinary link stands.
    beside_service: bool = False  # That page names a service.
    pattern: int | None = None  # The key of the links like it, which the writer works out.


@dataclass(slots=True)
class SeedFacts:
    """What a row of a seeds sheet says besides its address."""

    owner: str | None = None
    environment: str | None = None
    facts: dict[str, str] = field(default_factory=dict)


@dataclass(slots=True)
class Seed:
    """A start URL. `source` names the registry or site that its finds are credited to."""

    row: int
    link: Link
    source: str
    zone: Zone | None = None  # Unknown until its host has been looked up.
    facts: SeedFacts | None = None


@dataclass(slots=True)
class Usage:
    """A SOAP address in one file, from one caller. Only a log has callers, counts and times."""

    address: str
    caller: str | None = None
    requests: int | None = None
    last_used: datetime | None = None
    line: int | None = None


@dataclass(slots=True)
class UsageFile:
    """An access log, or a configuration or source file that names a SOAP address."""

    path: str
    is_log: bool = False
    usages: list[Usage] = field(default_factory=list)
    unproven: list[Usage] = field(default_factory=list)  # POSTs that show no sign of SOAP.
    site: str | None = None  # What the user gave for lines that name no host.
    hosts: list[str] = field(default_factory=list)
    requests: int = 0
    unreadable: int = 0
    first_unreadable: int | None = None
    first_request: datetime | None = None
    last_request: datetime | None = None
    # Digests of ever longer beginnings, by which a log is known when it has grown or moved.
    marks: list[str] = field(default_factory=list)

    def continues(self, marks: list[str]) -> bool:
        shared = min(len(marks), len(self.marks))
        return shared > 0 and marks[:shared] == self.marks[:shared]


@dataclass(slots=True)
class UsageFiles:
    """What was read from the file or folder at `path`."""

    path: str
    files: list[UsageFile]
    gaps: list["Gap"] = field(default_factory=list)  # The files that were not read.


@dataclass(slots=True)
class Capture:
    """A response that is kept: a WSDL, a schema, or a page that can be asked for conditionally."""

    kind: str  # "wsdl", "xsd" or "page"
    headers: dict[str, str]
    body: bytes | None = None
    sha256: str | None = None  # Stands in for the body of a document that is already stored.
    reading: str | None = None  # What a profile made of the page.


@dataclass(slots=True)
class Task:
    """A URL that the frontier has leased to this worker."""

    id: int
    key: int
    url: str
    host: str
    kind: str
    priority: int
    depth: int
    seed: int
    zone: Zone | None
    via: str | None
    context: dict[str, Any]
    attempts: int
    wait: float = 0.0  # Seconds until its host is due.
    shared: bool = False  # Its host takes several requests at once.
    pattern: int | None = None
    turn: tuple[int, int] | None = None  # Its place in its host's queue, if not by priority.
    # The keys and hops of its page's links that were known, but might be nearer by this way.
    passed_over: list[tuple[int, int]] = field(default_factory=list)
    endpoint: str | None = None  # One that it lies below, if another process has found one.
    is_written: bool = False  # Another process has read a script that posts to it.
    known: Capture | None = None  # From an earlier run; a page's body is still compressed.
    known_good: "Task | None" = None  # A URL that its server gave to another process of this run.


@dataclass(slots=True)
class Listing:
    """An entry of a registry."""

    url: str
    name: str
    provider: str | None = None
    country: str | None = None
    description: str | None = None
    tags: list[str] = field(default_factory=list)
    category: str | None = None
    wsdl_url: str | None = None
    availability: float | None = None
    monitored_since: date | None = None
    facts: dict[str, str] = field(default_factory=dict)
    # Tried in turn if `wsdl_url` gives no WSDL. The first that does takes its place.
    fallback_urls: list[str] = field(default_factory=list)
    environment: str | None = None


@dataclass(slots=True)
class Claim:
    """What a page that no profile reads says of a service, or of another page.

    page: it is a service's own page. row: it lists a service, by address, link or both.
    subject: all that it lists has this provider, country or category. label: the text of its
    link names the other page's subject. same: the other page continues or stands for it.
    """

    kind: Literal["page", "row", "subject", "label", "same"]
    page: str
    about: str | None
    values: dict[str, Any] = field(default_factory=dict)  # JSON, by the names of Listing's fields.
    address: str | None = None
    is_wsdl: bool = False  # Otherwise the address is an endpoint.
    links: int = 1  # How often the page links to the other.
    depth: int = 0
    in_passing: bool = False  # The crawl is of a whole site, and not of a directory.


@dataclass(slots=True)
class Provider:
    """A provider as a registry describes it."""

    name: str
    country: str | None = None
    url: str | None = None


@dataclass(slots=True)
class KeptPage:
    """A page for the `pages` view and for page search."""

    url: str
    title: str
    text: str
    links: list[str] = field(default_factory=list)
    has_keyword: bool = False


@dataclass(slots=True)
class ZipFile:
    """A downloaded zip file that may hold WSDLs."""

    body: bytes


@dataclass(slots=True)
class Probe:
    """One check of a WSDL or an endpoint."""

    service_ids: list[int]
    target: str  # "wsdl" or "endpoint"
    url: str
    up: bool
    milliseconds: int | None
    reason: str | None


@dataclass(slots=True)
class Outcome:
    """How a URL ended. `reason` is a short code to count by; `detail` is for people."""

    reason: str | None = None
    detail: str | None = None
    failed: bool = False
    transient: bool = False  # Another attempt may succeed.


@dataclass(slots=True)
class Cut:
    """A link that a limit kept out of the frontier."""

    limit: str
    url: str | None = None


@dataclass(slots=True)
class Gap:
    """A place that was not read, and that no URL's outcome tells of."""

    kind: GapKind
    url: str
    reason: str
    detail: str | None = None
    closed: bool = False  # It was read after all. This withdraws the same gap, before or after.


@dataclass(slots=True)
class HostGap:
    """A row of the view `gaps`: the URLs of one host that were not read, for one kind of cause."""

    kind: GapKind
    url: str
    via: str | None
    count: int
    reasons: list[str]
    detail: str | None


@dataclass(slots=True)
class HostTurn:
    """What the frontier must know before it leases a host again."""

    wait: float  # Seconds from the commit.
    open: bool  # Several requests at once are allowed.


Finding = Listing | Claim | Provider | KeptPage | ZipFile | Probe | Gap
Output = Link | Outcome | Capture | Cut | Finding


@dataclass(slots=True)
class Visit:
    """All that one URL gave. It is committed in one transaction or not at all."""

    task: Task
    fetched_at: datetime
    outcome: Outcome = field(default_factory=Outcome)
    retry_in: float | None = None
    links: list[Link] = field(default_factory=list)
    capture: Capture | None = None
    findings: list[Finding] = field(default_factory=list)
    cuts: dict[str, int] = field(default_factory=dict)
    too_deep: list[int] = field(default_factory=list)  # The keys of links that the depth limit cut.


class ServiceItem(TypedDict):
    """The flat record of a service that feeds and users' item pipelines get."""

    id: int
    kind: str
    name: str
    wsdl_url: str | None
    wsdl_version: str | None
    target_namespace: str | None
    documentation: str | None
    complete: bool
    stack: str | None
    operations: list[str]
    endpoints: list[str]
    registry: str | None
    listing_url: str | None
    provider: str | None
    country: str | None
    description: str | None
    tags: list[str]
    category: str | None
    availability: float | None
    monitored_since: str | None
    wsdl_error: str | None


T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Found(Generic[T]):
    item: T
    visit: Visit
    source: str  # The registry or site of its start URL.


@dataclass(slots=True)
class ArchivedRecord:
    kind: str  # "wsdl", "xsd", "redirect" or "revisit"
    url: str
    captured_at: datetime
    headers: dict[str, str] = field(default_factory=dict)
    body: bytes = b""
    sha256: str | None = None
    serves: bool = False  # It is a WSDL with a service of its own.
    digest: int | None = None  # The key by which a revisit names its original.
    target: str | None = None  # Where a redirect leads, or what a revisit repeats.
