"""The name under which the released migration r0002 imports `reindex`."""

from wsdlhunter.catalog.reindex import pages, services

__all__ = ["pages", "services"]
