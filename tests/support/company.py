"""A company whose services are told of by a wiki, a log, a configuration file and a sheet."""

import csv
import json
from contextlib import ExitStack
from html import escape

from typer.testing import CliRunner

from tests.support.documents import schema, wsdl
from tests.support.hunter import Hunter
from tests.support.logs import logged
from tests.support.web import Reply, Web, xml
from wsdlhunter.cli.main import build

FORMULA = '=HYPERLINK("x","y")'
MARKUP = "<img src=x onerror=\"document.title='run'\">"
_LIVE = {"wiki": 2, "dev": 3, "test": 4, "prod": 5, "erp": 6}
_DEAD = 7
_NO_METADATA = """<p>This is a Windows Communication Foundation service.
    <b>Metadata publishing for this service is currently disabled.</b>"""


class Company(ExitStack):
    def __init__(self, folder, database=None):
        super().__init__()
        self.hunter = self.enter_context(Hunter(folder, database))
        self.files, self.sheet = folder / "files", folder / "systems.csv"
        self.servers, self.port = {}, 0
        for name, number in _LIVE.items():
            self.servers[name] = self.enter_context(Web(f"127.0.0.{number}", self.port))
            self.port = self.servers[name].server_port
        self._publish_services()
        self._write_wiki()
        self._write_files()

    def url(self, short):
        """`erp/Pay.asmx` as a URL."""
        name, _, path = short.partition("/")
        return f"http://127.0.0.{_LIVE.get(name, _DEAD)}:{self.port}/{path}"

    def short(self, url):
        """The reverse of `url`, which keeps any other scheme."""
        for name, number in (*_LIVE.items(), ("dead", _DEAD)):
            url = url.replace(f"127.0.0.{number}:{self.port}", name)
        return url.removeprefix("http://")

    def route(self, short, reply):
        name, _, path = short.partition("/")
        self.servers[name].routes[f"/{path}"] = reply

    def publish(self, short, name, operations=("Get",), **more):
        self.route(short, Reply(status=405))
        self.route(f"{short}?wsdl", xml(wsdl(name, operations, address=self.url(short), **more)))

    def crawl(self, *options, **arguments):
        return self.hunter.crawl("site", "-sRETRY_TIMES=0", *options, **arguments)

    def survey(self):
        self.crawl(url=self.url("wiki/"), scope="127.0.0.0/8")
        self.crawl(seeds=self.files)
        self.crawl(seeds=self.sheet)

    def inventory(self, *columns):
        """By short address. Two rows for one address fail."""
        rows = self.hunter.rows(f"SELECT address, {', '.join(columns)} FROM inventory")
        found = {self.short(at): tuple(rest) if rest[1:] else rest[0] for at, *rest in rows}
        assert len(found) == len(rows)
        return found

    def run(self, command, *arguments, status=0):
        """Run a command in this process, which is quicker."""
        line = [command, *map(str, arguments), "--db", self.hunter.db]
        result = CliRunner().invoke(build(command), line, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def records(self, *arguments):
        return list(map(json.loads, self.run(*arguments, "--json").stdout.splitlines()))

    def _publish_services(self):
        self.publish("dev/crm", "Customer", ["Get", "Merge"])
        self.publish("test/crm", "Customer", ["Get", "List"])
        self.publish("prod/crm", "Customer", ["Get", "List"])
        self.route("wiki/old-crm.wsdl", xml(wsdl("Customer", address=self.url("prod/crm"))))
        self.route("erp/common.xsd", xml(schema()))
        self.publish("erp/Hotels.asmx", "Hotels", schema_at="common.xsd")
        self.publish("erp/Billing.asmx", "Billing", schema_at="common.xsd")
        self.publish("erp/Stock.asmx", "Stock", schema_at="missing.xsd")
        self.publish("erp/Odd.asmx", "Odd")
        self.route("erp/Orders.svc", _NO_METADATA)
        self.route("erp/Orders.svc?wsdl", _NO_METADATA)
        for each in ("erp/Treasury.svc", "erp/Treasury.svc?wsdl"):
            self.route(each, Reply(status=401, headers={"WWW-Authenticate": "Basic realm=t"}))

    def _write_wiki(self):
        rows = [
            ("CRM", "CRM Team", "dev", self.url("dev/crm?wsdl")),
            ("CRM", "CRM Team", "test", self.url("test/crm?wsdl")),
            ("CRM", "CRM Team", "prod", self.url("prod/crm?wsdl")),
            ("Stock", "Équipe Achats", "Prod", self.url("erp/Stock.asmx?wsdl")),
            ("Orders", "Order Desk", "prod", self.url("erp/Orders.svc")),
            ("Treasury", "Finance", "prod", self.url("erp/Treasury.svc")),
            ("Retired", "Finance", "test", self.url("erp/Retired.asmx?wsdl")),
            ("Fax", "Facilities", "prod", self.url("dead/Fax.asmx")),
            ("Pricing", "Order Desk", "prod", self.url("erp/Pricing").replace("http", "net.tcp")),
            ("Odd", FORMULA, MARKUP, self.url("erp/Odd.asmx?wsdl")),
        ]
        table = "".join(
            "<tr>"
            + "".join(f"<td>{escape(each)}" for each in texts)
            + f'<td><a href="{at}">{at}</a>'
            for *texts, at in rows
        )
        heading = "<tr><th>Service<th>Owner<th>Environment<th>Address"
        self.route("wiki/", '<a href="/interfaces">Interfaces</a> <a href="/old-crm.wsdl">WSDL</a>')
        self.route("wiki/interfaces", f"<h1>SOAP services</h1><table>{heading}{table}</table>")

    def _write_files(self):
        def calls(short, number, client="10.1.1.9", day=2):
            host, _, path = self.url(short).removeprefix("http://").partition("/")
            return logged(f"/{path}", host=host, client=client, agent="zeep", day=day) * number

        self.files.mkdir()
        (self.files / "access.log").write_text(
            calls("prod/crm", 3)
            + calls("erp/Hotels.asmx", 1)
            + calls("dead/FAX.asmx", 4)
            + calls("dead/Telex.asmx", 5)
            + calls("prod/crm", 2, "10.1.1.8", day=9)
        )
        addresses = [self.url("prod/crm"), self.url("erp/Treasury.svc"), "http://localhost/A.svc"]
        addresses.append(self.url("erp/Queue.svc").replace("http", "net.tcp"))
        ports = (f'<endpoint address="{each}" binding="wsHttpBinding"/>\n' for each in addresses)
        (self.files / "web.config").write_text("".join(ports))
        with self.sheet.open("w", newline="") as file:
            csv.writer(file).writerows(
                [
                    ("Service", "URL", "Owner", "Environment", "Cost centre"),
                    ("Invoices", self.url("erp/Billing.asmx"), "Finance", "prod", "4711"),
                    ("CRM", self.url("test/crm?wsdl"), "Test Lab", "", FORMULA),
                    ("Payroll", self.url("dead/hr/pay"), "People", "prod", "4712"),
                    ("Fax", self.url("dead/fax.asmx?wsdl"), "", "", "4713"),
                ]
            )
