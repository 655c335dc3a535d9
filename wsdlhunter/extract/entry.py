"""From the address that a user knows a registry by, to where its API is asked."""

from wsdlhunter.extract.paging import with_parameters
from wsdlhunter.extract.rules import Profile, target_of
from wsdlhunter.urls import origin_of, resolve


def entry_urls(profile: Profile, url: str) -> list[str]:
    """Where to start. Each after the first is for when the registry refuses the one before."""
    if profile.entry is None:
        return [url]
    path, _, query = target_of(url).partition("?")
    if profile.entry.cut and (inner := profile.entry.cut.search(path)):
        path = path[: inner.start()]
    home = f"{origin_of(url)}{path.rstrip('/')}/"
    # Whoever gives the API's own address with a query means that query.
    own = query if profile.start and profile.page_type(url) == profile.start else ""
    found = filter(None, (resolve(home, each) for each in profile.entry.paths))
    return list(dict.fromkeys(with_parameters(each, own) for each in found)) or [url]
