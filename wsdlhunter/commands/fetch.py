"""`scrapy fetch`, which needs no catalog."""

from scrapy.commands import fetch

from wsdlhunter.commands.single_pages import WithoutRun


class Command(WithoutRun, fetch.Command):
    pass
