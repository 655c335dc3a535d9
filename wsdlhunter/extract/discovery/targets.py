"""Resolve and classify each address once, however many pages repeat it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self
from urllib.parse import unquote

from wsdlhunter.extract.discovery.kinds import HOME
from wsdlhunter.items import Task
from wsdlhunter.scope.addresses import Role, classify, may_be_declared
from wsdlhunter.scope.scores import score
from wsdlhunter.scope.sites import Scope
from wsdlhunter.urls import origin_of, resolve, site_of

_SORTS_FOLDER = re.compile(r"\?(?:C=[NMSD][;&]O=[AD]|[NMSD]=[AD]$)")
_LONGEST = 8192


@dataclass(frozen=True, slots=True)
class Target:
    url: str
    role: Role
    in_scope: bool
    score: int
    is_service: bool
    written: str  # `url` is its endpoint, if this looks like a call of an operation.

    def known_as(self, role: Role) -> Self:
        """With the role that a list of services gives it. An endpoint stays one."""
        if role == Role.WSDL and self.written != self.url and may_be_declared(self.written):
            return replace(self, url=self.written, role=role, is_service=True)
        if self.role == Role.ENDPOINT:
            return self
        return replace(self, role=role, is_service=role in (Role.WSDL, Role.ENDPOINT))


def starts_from_site(href: str) -> bool:
    """Whether it means the same on every page of a site."""
    return href.startswith(("/", "http://", "https://"))


class Targets:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self._target = lru_cache(maxsize=8192)(self._work_out)

    def finder(self, base: str) -> Callable[[str], Target | None]:
        """A function of the addresses on one page. None is for those that lead to nothing."""
        target, site = self._target, origin_of(base) + "/"
        folder = base.partition("?")[0].rpartition("/")[0] + "/"

        def find(href: str) -> Target | None:
            first = href[:1]
            if first == "#" or len(href) > _LONGEST:
                return None
            # The less of the base that an address depends on, the more pages share the answer.
            if starts_from_site(href):
                return target(site, href)
            return target(folder if first.isalnum() and ":" not in href else base, href)

        return find

    def is_on_site(self, target: Target, task: Task) -> bool:
        return target.in_scope or site_of(target.url) == task.context.get(HOME)

    def holds(self, url: str, task: Task) -> bool:
        return self.scope.holds(url) or site_of(url) == task.context.get(HOME)

    def _work_out(self, base: str, href: str) -> Target | None:
        if (written := resolve(base, href)) is None or _SORTS_FOLDER.match(href):
            return None
        url, role = classify(written)
        if role == Role.BULK:
            return None
        words = unquote(url.partition("://")[2])
        if origin_of(url) == origin_of(base):
            words = words.partition("/")[2]
        is_service = role in (Role.WSDL, Role.ENDPOINT)
        return Target(url, role, self.scope.holds(url), score(words), is_service, written)
