"""`scrapy shell`, which needs no catalog."""

from scrapy.commands import shell

from wsdlhunter.commands.single_pages import WithoutRun


class Command(WithoutRun, shell.Command):
    pass
