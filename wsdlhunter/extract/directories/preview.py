"""What a crawl would make of one page by itself, in the form that a profile's result has."""

from collections import defaultdict

from wsdlhunter.extract.directories.merging import Directory, location_of
from wsdlhunter.extract.directories.pages import DirectoryReader
from wsdlhunter.extract.discovery.leads import CrawlState, Leads
from wsdlhunter.extract.discovery.page import Page
from wsdlhunter.extract.discovery.targets import Targets
from wsdlhunter.extract.registry import RegistryLink, RegistryPage
from wsdlhunter.items import PAGE, Claim, Output, Task
from wsdlhunter.scope.safety import Endpoints
from wsdlhunter.scope.sites import Scope
from wsdlhunter.scope.traps import Variants
from wsdlhunter.urls import host_of, url_key


def read_alone(url: str, body: bytes, content_type: str, depth: int = 0) -> list[Output]:
    """The claims and links of a page, to a crawl that has seen no other."""
    page = Page(url, body, content_type)
    targets = Targets(Scope([url], "", ""))
    state = CrawlState(targets, Endpoints(), Variants(0), lambda *_: False, lambda _: False)
    task = Task(0, url_key(url), url, host_of(url), PAGE, 0, depth, 0, None, None, {}, 0)
    leads = Leads(state, task, page.base)
    leads.add_anchors(page.anchors)
    return list(DirectoryReader(url).read(page, leads))


def preview(url: str, body: bytes, content_type: str) -> RegistryPage:
    outputs = read_alone(url, body, content_type)
    about: dict[int, list[Claim]] = defaultdict(list)
    mentions: dict[int, list[Claim]] = defaultdict(list)
    links: dict[str, RegistryLink] = {}
    result = RegistryPage("list")
    for claim in (each for each in outputs if isinstance(each, Claim)):
        about[url_key(claim.about or "")].append(claim)
        if location := location_of(claim):
            mentions[location].append(claim)
        if claim.kind == "page":
            result.page_type = "service"
        elif claim.about and claim.about != url:
            link = RegistryLink(claim.about, PAGE, claim.kind == "same")
            links.setdefault(link.url, link).context.update(claim.values)
    directory = Directory(about)
    result.links = list(links.values())
    for link in result.links:
        link.context = directory.subject(url) | link.context
    result.listings = [m.listing() for each in mentions.values() for m in directory.merge(each)]
    return result
