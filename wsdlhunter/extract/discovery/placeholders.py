"""Pages that answer 200 in place of a site: it is down, shut, or shows only its web server."""

import re

from wsdlhunter.extract.discovery.fingerprints import leads_to_sign_in, says_sign_in
from wsdlhunter.extract.discovery.page import Page
from wsdlhunter.extract.html import elements, text_of
from wsdlhunter.items import Gap

# Plain phrases, since a search for each is far quicker than one pattern for all.
_UNAVAILABLE = (
    *("under maintenance", "for maintenance", "scheduled maintenance", "planned maintenance"),
    *("undergoing maintenance", "maintenance mode", "maintenance in progress", "be right back"),
    *("be back", "try again later", "temporarily un", "currently unavailable", "currently offline"),
    *("service unavailable", "database error", "database connection", "server error"),
    *("runtime error", "application error", "unexpected error", "error has occurred"),
    *("error occurred", "wartungsarbeit", "wartungsmodus", "nicht verfügbar", "nicht erreichbar"),
    *("in onderhoud", "en maintenance", "indisponible", "en mantenimiento", "in manutenzione"),
    *("em manutenção", "технические работы", "系统维护", "维护中", "メンテナンス中"),
)
_REFUSED = (
    *("access denied", "access is denied", "permission denied", "403 forbidden", "not authorized"),
    *("not authorised", "401 unauthorized", "request rejected", "request blocked", "was rejected"),
    *("zugriff verweigert", "kein zugriff", "geen toegang", "accès refusé", "accès interdit"),
    *("acceso denegado", "acesso negado", "accesso negato", "доступ запрещ", "拒绝访问"),
)
_MEMBERS_ONLY = re.compile(r"(?:log|sign)(?:ged|ed)? in to (?:view|see|access) (?:this|the) ")
_WELCOME = re.compile(
    r"iis ?\d[\d.]*|(?:microsoft )?internet information services[ \d.]*|iis windows(?: server)?"
    r"|apache tomcat\S*|apache2? \w+ default page.*|test page for .*|welcome to (?:nginx|wildfly"
    r"|jboss|jetty|xampp|glassfish)\b.{0,30}|glassfish server.*|it works ?!",
    re.I,
)
_FEW_LINKS = 4
_SHORT = 600


def gap_of(page: Page, is_front: bool) -> Gap | None:
    if is_front and any(map(_WELCOME.fullmatch, _headings(page, "h1"))):
        detail = "it is the web server's own page, which links to none of its applications"
        return Gap("limit", page.url, "welcome-page", detail)
    if " in to " in page.lower and _MEMBERS_ONLY.search(page.lower) and _is_short(page):
        return Gap("login", page.url, "login", "it shows its content only after a sign-in")
    if len(page.anchors) > _FEW_LINKS or page.is_code or page.may_be_data or not _is_short(page):
        return None
    text = (text_of(page.root) if page.is_markup else page.source).lower()
    if any(each in text for each in _UNAVAILABLE) or "/maintenance." in page.url.lower():
        return Gap("unreachable", page.url, "maintenance", "it says that it is out of service")
    if any(each in text for each in _REFUSED):
        return Gap("login", page.url, "login", "it refuses access")
    if _offers_only_sign_in(page):
        return Gap("login", page.url, "login", "it offers nothing but to sign in")
    return None


def _is_short(page: Page) -> bool:
    if not page.is_markup:
        return len(page.source) < _SHORT
    size = 0
    for element in elements(page.root):  # A long page is told long before its end.
        shown = "" if element.tag in ("script", "style", "a") else element.text or ""
        if (size := size + len(shown.strip()) + len((element.tail or "").strip())) > _SHORT:
            return False
    return True


def _offers_only_sign_in(page: Page) -> bool:
    if page.anchors:
        return all(leads_to_sign_in(href) for href, _ in page.anchors)
    return "<form" in page.lower and any(map(says_sign_in, _headings(page, "h1", "h2", "button")))


def _headings(page: Page, *tags: str) -> list[str]:
    return [page.title, *map(text_of, page.root.iter(*tags))]
