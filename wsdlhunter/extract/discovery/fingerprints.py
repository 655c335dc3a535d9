"""Recognise the pages that SOAP stacks generate, and those that stand in for a missing answer."""

import re

from wsdlhunter.extract.discovery.page import Page
from wsdlhunter.extract.html import text_of
from wsdlhunter.scope.addresses import has_endpoint_suffix, is_static
from wsdlhunter.scope.availability import NO_SUCH_SERVICE
from wsdlhunter.urls import origin_of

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
    # Names from the configuration, which no translation changes.
    "imetadataexchange",
    "httpgetenabled",
)
_DOTNET_TEMPLATE = re.compile(r"""<p class=["']?heading1""")
# Axis2 answers a GET with the inside of a fault alone.
_FAULT_PARTS = ("Fault", "Reason", "faultstring")
_SUFFIXED_HELP = re.compile(
    r"\?disco[\"']|request format is unrecognized|soap (?:requests?|endpoint|1\.[12])"
    r"|metadata publishing|there is a web service here"
)
_FAULT = re.compile(r"<(?:[\w.-]+:)?fault[\s>]")
_NAME_IN_TITLE = re.compile(
    r"nusoap: *(\S+)|service (\S+)|(\S+) (?:web )?(?:service|服务)|service", re.I
)
_SIGN_IN = re.compile(
    r"\b(?:log|sign)[ _-]?(?:in|on)\b|\bsso\b|authenticat|anmeld|connexion|iniciar sesi|登录|登入"
    r"|inloggen|aanmelden|logowanie|zaloguj|logga in|\bacced(?:i|er)\b|\bentrar\b|\bвход\b|войти"
    r"|ログイン|로그인",
    re.I,
)
_SINGLE_SIGN_ON = re.compile(
    r"SAMLRe|[?&](?:response_type|wtrealm|client_id|SMAGENTNAME)=|[./](?:okta|auth0|onelogin)\."
    r"|/(?:adfs/ls|oauth2?/(?:start|auth\w*)|realms/|idp/|oam/server|my\.policy|saml2?/)"
)
_SAML_FORM = re.compile(r"""name=["']?samlrequest""")
_SIGN_IN_TITLE = re.compile(r"(?:^|[-|:] )(?:log|sign)[ -]?(?:in|on)\b", re.I)
_PARKED = re.compile(r"domain (?:name )?(?:is|may be) (?:for sale|parked)|buy this domain")
_NOT_FOUND = re.compile(r"\b404\b|not (?:be )?found|(?:does not|no longer) exists?|不存在|找不到")
_FEW_LINKS = 8
_SHORT = 600


def is_service_list(page: Page) -> bool:
    return any(phrase in page.lower for phrase in _LISTS)


def endpoint_name(page: Page, root: str) -> str | None:
    """None unless the page proves that its own URL is a SOAP endpoint; "" if it has no name."""
    if root == "Envelope" or root in _FAULT_PARTS:
        is_fault = _FAULT.search(page.lower) if root == "Envelope" else _is_soap(page, root)
        proof = bool(is_fault) and not NO_SUCH_SERVICE.search(page.lower)
        return "" if proof and not is_static(page.url) else None
    suffixed = has_endpoint_suffix(page.url)
    generated = "heading1" in page.lower and _DOTNET_TEMPLATE.search(page.lower)
    if not (suffixed or generated or "service" in page.lower) or is_static(page.url):
        return None
    titled = _NAME_IN_TITLE.fullmatch(page.title)
    if titled and titled[1]:
        proof = True
    elif "this is an axis service" in page.lower:
        proof = len(page.text) < _SHORT // 2
    else:
        # An article can quote these phrases; it has another title, and links to other pages.
        proof = (
            bool(suffixed or titled or generated)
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
        path, headings = page.url.removeprefix(origin_of(page.url)), page.root.iter("h1")
        if len(page.text) < _SHORT:
            headings = page.root.iter("h1", "h2", "legend")
        if bare or _SIGN_IN.search(" ".join((page.title, path, *map(text_of, headings)))):
            return True
    # Single sign-on asks for the password on a later page, or draws its form by script.
    if redirected and (_SIGN_IN.search(page.title) or leads_to_sign_in(page.url)):
        return True
    if len(page.anchors) > _FEW_LINKS // 2:
        return False
    sent_on = [href for href, element in page.anchors if element is None]
    return any(map(leads_to_sign_in, sent_on)) or bool(
        _SAML_FORM.search(page.lower)
        or (_SIGN_IN_TITLE.search(page.title) and len(page.text) < _SHORT)
    )


def error_page(page: Page) -> tuple[str, str] | None:
    """The reason and detail for a page that answers 200 in place of what was asked for."""
    text = page.text[:_SHORT].lower()
    if _PARKED.search(text):
        return "parked", "the domain is parked"
    if _NOT_FOUND.search(text):
        return "soft-404", "the page says that it was not found"
    return None


def says_sign_in(text: str) -> bool:
    return bool(_SIGN_IN.search(text))


def leads_to_sign_in(url: str) -> bool:
    return bool(_SIGN_IN.search(url) or _SINGLE_SIGN_ON.search(url))


def _is_soap(page: Page, root: str) -> bool:
    return root == "faultstring" or "soap" in page.lower


def _leads_nowhere(page: Page) -> bool:
    own = page.url.partition("?")[0].rstrip("/").rpartition("/")[2].lower()
    others = {href for href, _ in page.anchors if href[0] not in "?#" and own not in href.lower()}
    return len(others) <= _FEW_LINKS
