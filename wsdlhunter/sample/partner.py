"""A partner's service, whose contract changes from one release to the next."""

from functools import cache

from wsdlhunter.sample.model import Service
from wsdlhunter.sample.shipped import data_of, on_own_host


@cache
def releases() -> tuple[Service, ...]:
    data = data_of("partner.toml")
    return tuple(on_own_host(data | each) for each in data["release"])
