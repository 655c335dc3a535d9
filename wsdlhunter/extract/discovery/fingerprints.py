"""Recognise the pages that SOAP stacks generate, and those that stand in for a missing answer."""

import re

from wsdlhunter.extract.discovery.page import Page
from wsdlhunter.scope.addresses import has_endpoint_suffix, is_static

_LISTS = (
    "and now... some services",  # Axis
    "available services</h",  # Axis2
    "deployed services</h",
    "service epr",
    "cxf - service list",
    "available soap services",
    "jbossws/services",
    "registered service endpoints",
    "<td>port name:</td>",  # Metro
)
_DOTNET_HELP = (
    "you have created a service",
    "metadata publishing for this service is currently disabled",
    "metadata publishing is disabled",
    "communication foundation service",
    "the following operations are supported",
    "svcutil",
)
_SUFFIXED_HELP = re.compile(
    r"\?disco[\"']|request format is unrecognized|soap (?:requests?|endpoint|1\.[12])"
    r"|metadata publishing|there is a web service here"
)
_FAULT = re.compile(r"<(?:[\w.-]+:)?fault[\s>]")
# Containers answer with a fault for any name below their path.
_NO_SUCH_SERVICE = re.compile(
    r"service cannot be found|no service (?:is available|was found)|no such service"
    r"|could not find a target service|service not found|no endpoint (?:found|listening)"
)
_NAME_IN_TITLE = re.compile(
    r"nusoap: *(\S+)|service (\S+)|(\S+) (?:web )?(?:service|服务)|service", re.I
)
_SIGN_IN = re.compile(
    r"\b(?:log|sign)[ _-]?(?:in|on)\b|\bsso\b|authenticat|anmeld|connexion|iniciar sesi|登录|登入",
    re.I,
)
_PARKED = re.compile(r"domain (?:name )?(?:is|may be) (?:for sale|parked)|buy this domain")
_NOT_FOUND = re.compile(r"\b404\b|not (?:be )?found|(?:does not|no longer) exists?|不存在|找不到")
_FEW_LINKS = 8
_SHORT = 600


def is_service_list(page: Page) -> bool:
    return any(phrase in page.lower for phrase in _LISTS)


def endpoint_name(page: Page, is_envelope: bool) -> str | None:
    """None unless the page proves that its own URL is a SOAP endpoint; "" if it has no name."""
    if is_envelope:
        proof = bool(_FAULT.search(page.lower)) and not _NO_SUCH_SERVICE.search(page.lower)
        return "" if proof and not is_static(page.url) else None
    suffixed = has_endpoint_suffix(page.url)
    if not (suffixed or "service" in page.lower) or is_static(page.url):
        return None
    titled = _NAME_IN_TITLE.fullmatch(page.title)
    if titled and titled[1]:
        proof = True
    elif "this is an axis service" in page.lower:
        proof = len(page.text) < _SHORT // 2
    else:
        # An article can quote these phrases; it has another title, and links to other pages.
        proof = (
            bool(suffixed or titled)
            and _leads_nowhere(page)
            and (
                any(phrase in page.lower for phrase in _DOTNET_HELP)
                or bool(suffixed and _SUFFIXED_HELP.search(page.lower) and not error_page(page))
            )
        )
    if not proof:
        return None
    return next(filter(None, titled.groups()), "") if titled else ""


def is_login(page: Page, redirected: bool) -> bool:
    """A page that is there to sign in on, and not one with a sign-in box in its corner."""
    if "password" in page.lower and any(
        field.get("type", "").lower() == "password" for field in page.root.iter("input")
    ):
        bare = len(page.anchors) <= _FEW_LINKS // 2 and len(page.text) < _SHORT
        if bare or _SIGN_IN.search(page.title):
            return True
    # Single sign-on asks for the password on a later page, or draws its form by script.
    return redirected and bool(_SIGN_IN.search(f"{page.title} {page.url}") or "SAMLRe" in page.url)


def error_page(page: Page) -> tuple[str, str] | None:
    """The reason and detail for a page that answers 200 in place of what was asked for."""
    text = page.text[:_SHORT].lower()
    if _PARKED.search(text):
        return "parked", "the domain is parked"
    if _NOT_FOUND.search(text):
        return "soft-404", "the page says that it was not found"
    return None


def _leads_nowhere(page: Page) -> bool:
    own = page.url.partition("?")[0].rstrip("/").rpartition("/")[2].lower()
    others = {href for href, _ in page.anchors if href[0] not in "?#" and own not in href.lower()}
    return len(others) <= _FEW_LINKS
