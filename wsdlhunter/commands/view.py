"""`scrapy view`, which needs no catalog."""

from scrapy.commands import view

from wsdlhunter.commands.single_pages import WithoutRun


class Command(WithoutRun, view.Command):
    pass
