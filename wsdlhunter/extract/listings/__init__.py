"""The general page reader: the services that an HTML or JSON page lists, with no profile."""

from wsdlhunter.extract.listings.reader import read_listings
from wsdlhunter.extract.listings.records import ListedService, PageListings

__all__ = ["ListedService", "PageListings", "read_listings"]
