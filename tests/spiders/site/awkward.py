"""One site with every kind of fault that discovery has to get past."""

import gzip
import io
import time
import zipfile
from urllib.parse import parse_qs, urlsplit
from uuid import uuid4

from tests.support.documents import schema, wsdl
from tests.support.web import Reply, redirect, xml

FAULT = """<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body><s:Fault>
<faultcode>s:Client</faultcode><faultstring>{}</faultstring></s:Fault></s:Body></s:Envelope>"""
LOGIN = '<title>Sign in</title><form><input name="u"><input type="password" name="p"></form>'
SITEMAP = "http://www.sitemaps.org/schemas/sitemap/0.9"
LONG_LIST = 70


def links(*hrefs):
    return "".join(f'<a href="{href}">entry</a>' for href in hrefs)


def urlset(*urls):
    entries = "".join(f"<url><loc> {url} </loc></url>" for url in urls)
    return f'<urlset xmlns="{SITEMAP}">{entries}</urlset>'


class AwkwardSite:
    """`other` is another site, and `sibling` a host that only `scope` lets in."""

    def __init__(self, web, other, sibling):
        self.web, self.other, self.sibling, self.url = web, other, sibling, web.url
        self._menu = []
        for part in (
            *(self._markup, self._mentions, self._indexes, self._lists, self._endpoints),
            *(self._operations, self._substitutes, self._neighbours, self._bulk, self._pages),
            self._unannounced_endpoints,
        ):
            part()
        self._menu += ["/calendar?month=1", "/shop?a=0", "/loop/", "/list?page=1", "/cms?id=1"]
        self._menu += ["/token/1", "/mirage/a.wsdl"]
        web.routes["/"] = links(*self._menu)
        web.fallback = self._endless

    def page(self, path, answer):
        self._menu.append(path)
        self.web.routes[path] = answer

    def service(self, name, path=None, web=None):
        path = path or f"/d/{name}"  # An address that gives nothing away.
        (web or self.web).routes[path] = xml(wsdl(name))
        return path

    def _markup(self):
        at = self.service
        self.page("/area", f'<map><area href="{at("Area")}"></map>')
        self.page(
            "/frames",
            f'<frameset><frame src="{at("Frame")}"><noframes>{links(at("NoFrames"))}</noframes>',
        )
        self.page("/iframe", f'<iframe src="{at("Iframe")}"></iframe>')
        self.page("/link", f'<link rel="alternate" href="{at("LinkElement")}">')
        self.page("/meta", f"<META HTTP-EQUIV=Refresh CONTENT=\"0; URL='{at('Refresh')}'\">")
        self.page("/base", '<base href="/based/">' + links("one"))
        at("Base", "/based/one")
        self.page("/typed", links("/typed.wsdl"))
        self.web.routes["/typed.wsdl"] = Reply(wsdl("WrongType"), content_type="image/png")
        self.page("/packed.wsdl.gz", Reply(gzip.compress(wsdl("Packed").encode())))

    def _mentions(self):
        def at(name):
            return self.url + self.service(name, f"/m/{name}?wsdl")

        self.page("/text", f"<p>The contract (see {at('Prose')}).</p>")
        self.page("/wrapped", f"<p>{at('Wrapped').replace('/m/', '/m/<wbr>')}</p>")
        self.page("/input", f'<input readonly value="{at("Input")}">')
        escaped = at("Script").replace("/", "\\/")
        self.service("RelativeScript", "/m/Relative.asmx?wsdl")
        self.page("/script", f"<script>a = \"{escaped}\"; b = 'm/Relative.asmx';</script>")
        self.page("/notes.txt", Reply(f"WSDL: {at('TextFile')}\n", content_type="text/plain"))

    def _indexes(self):
        routes, at = self.web.routes, self.service
        routes["/robots.txt"] = f"Sitemap: {self.url}/maps/all\n"
        entry = f"<sitemap><loc>{self.url}/maps/1.xml.gz</loc></sitemap>"
        routes["/maps/all"] = xml(f'<sitemapindex xmlns="{SITEMAP}">{entry}</sitemapindex>')
        packed = gzip.compress(urlset(f"{self.url}/orphan?a=1&b=2").encode())
        routes["/maps/1.xml.gz"] = Reply(packed, content_type="application/octet-stream")
        routes["/orphan?a=1&b=2"] = links(at("Sitemap"))

        disco = '<discovery xmlns="http://schemas.xmlsoap.org/disco/">{}</discovery>'
        self.page("/erp", xml(disco.format('<discoveryRef ref="erp2"/>')))
        backend = "http://app01.internal" + at("DiscoBackEnd")
        refs = f'<contractRef ref="{at("Disco")}"/><contractRef ref="{backend}"/>'
        routes["/erp2"] = xml(disco.format(refs).encode("utf-16"))

        wsil = (
            '<inspection xmlns="http://schemas.xmlsoap.org/ws/2001/10/inspection/">{}</inspection>'
        )
        self.page("/a.wsil", xml(wsil.format('<link location="b"/>')))
        described = f"""<link location="a.wsil"/><service><description location="{at("Wsil")}"
            referencedNamespace="http://schemas.xmlsoap.org/wsdl/"/></service>"""
        routes["/b"] = xml(wsil.format(described))

        self.page("/files/", "<title>Index of /files</title>" + links("?C=N;O=D", "../", "old/"))
        routes["/files/old/"] = "<title>Index of /files/old</title>" + links("c.xml", "kit.zip")
        at("Folder", "/files/old/c.xml")
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as kit:
            kit.writestr("kit/zipped.wsdl", wsdl("Zipped", schema_at="types.xsd"))
            kit.writestr("kit/types.xsd", schema())
        routes["/files/old/kit.zip"] = Reply(buffer.getvalue(), content_type="application/zip")

    def _lists(self):
        def at(name, folder):
            return self.service(name, f"{folder}/{name}?wsdl")

        axis = "<h2>And now... Some Services</h2>" + links(self.url + at("Axis", "/axis/services"))
        self.page("/axis/services", Reply(axis + "<h2>AXIS error</h2>", 500))
        at("Axis2", "/axis2/services")
        self.page(
            "/axis2/services/listServices",
            "<h1>Available services</h1>" + links("Axis2?wsdl", "Shy?wsdl", "Axis2/getAll"),
        )
        self.web.routes["/axis2/services/Shy?wsdl"] = Reply(status=403)
        self.web.routes["/axis2/services/Shy"] = xml(FAULT.format("Operation not found"), 500)
        at("Cxf", "/cxf")
        self.web.routes["/cxf/Cxf"] = xml(FAULT.format("No such operation"), 500)
        self.page("/cxf/", f"<title>CXF - Service list</title><span>{self.url}/cxf/Cxf</span>")
        metro = f"<td>Port Name:</td><td>WSDL:</td><td>{self.url}{at('Metro', '/jaxws')}</td>"
        self.page("/jaxws/", Reply(metro, 404))
        placeholder = "http://jbossws.undefined.host:8080" + at("JBoss", "/app")
        self.page("/jbossws/services", "Registered Service Endpoints" + links(placeholder))

    def _endpoints(self):
        for name, path, answer in (
            ("Asmx", "/e/One.asmx", Reply(status=404)),
            ("Svc", "/e/Two.svc", Reply(status=400)),
            ("Jws", "/e/Three.jws", "Hello"),
            ("Redirected", "/e/Four.asmx", redirect("/error")),
            ("Fault", "/e/fault", xml(FAULT.format("POST only"), 500)),
            ("Empty", "/e/empty", Reply()),
            ("PostOnly", "/e/post", Reply(status=405)),
            ("Help", "/e/help", "<h1>Help</h1><p>Hi there, this is an AXIS service!</p>"),
        ):
            self.page(path, answer)
            self.service(name, path + "?wsdl")
        self.page("/e/Upper.asmx", "Hello")
        self.service("UpperCase", "/e/Upper.asmx?WSDL")
        self.service("BehindProxy", "/e/Proxied.svc?wsdl")
        self.page(
            "/e/Proxied.svc",
            "<title>Proxied Service</title>You have created a service."
            + links("http://node7.internal/Proxied.svc?wsdl"),
        )
        closed = "<title>Service</title>Metadata publishing for this service is currently disabled."
        for query in ("", "?wsdl", "?WSDL", "?singleWsdl"):
            self.web.routes["/e/Closed.svc" + query] = closed
        self._menu.append("/e/Closed.svc")
        self.page("/e/blank", Reply())
        self.page("/blog/wcf", "<title>WCF tips</title>It says: You have created a service.")

        ways = ["?singleWsdl", "?wsdl2", "?WSDL", "?wsdl", ";jsessionid=A1?wsdl"]
        self.page("/ways", links(*(self.service("ManyWays", f"/v/Many{way}") for way in ways)))

    def _operations(self):
        self.service("Bank", "/o/Bank.asmx?wsdl")
        self.service("Calc", "/o/calc?wsdl")
        self.web.routes["/o/jump"] = redirect("/o/Bank.asmx/CALL")
        self.page(
            "/o/docs",
            links("Bank.asmx/CALL?sum=1", "Bank.asmx?op=CALL", "calc/CALL", "calc?run=CALL")
            + links("calc?wsdl", "rpc?method=CALL", "jump")
            + '<form action="/o/CALL"><input type="submit"></form>',
        )

    def _unannounced_endpoints(self):
        """Nothing but their answers, which come late, tell them from pages."""

        def late(answer):
            return lambda _: time.sleep(0.3) or answer

        for name, answer in (("LateFault", xml(FAULT.format("No"), 500)), ("LateEmpty", Reply())):
            self.web.routes[f"/u/{name}"] = late(answer)
            self.service(name, f"/u/{name}?wsdl")
            self.page(f"/u/{name}.html", links(f"{name}/CALL", f"{name}?CALL=1", name))
        self.web.routes["/u/blank"] = Reply()
        self.page("/u/blank.html", links("blank", "blank/page"))
        self.web.routes["/u/blank/page"] = links(self.service("BelowBlank"))

    def _substitutes(self):
        self.page("/s/login.wsdl", LOGIN)
        self.page("/s/parked?wsdl", "<p>This domain is for sale.</p>")
        self.page("/s/soft?wsdl", "<h1>Page not found</h1>")
        self.page("/s/Soft.asmx", "<h1>Page not found</h1><p>Try our SOAP endpoint list.</p>")

    def _neighbours(self):
        other, at = self.other, self.service
        at("OffSiteEndpoint", "/Far.asmx?wsdl", other)
        other.routes["/far?wsdl"] = xml(wsdl("OffSite", schema_at="/types"))
        other.routes["/types"] = xml(schema())
        other.routes["/about.wsdl"] = links("/secret")
        self.web.routes["/away"] = redirect(other.url + "/elsewhere")
        paths = ("/far?wsdl", "/Far.asmx", "/home", "/about.wsdl")
        labelled = f'<a href="{other.url}{at("Labelled", web=other)}">WSDL</a>'
        self.page("/partners", links("/away", *(other.url + path for path in paths)) + labelled)
        self.sibling.routes["/"] = links(at("Sibling", web=self.sibling))
        self._menu.append(self.sibling.url)
        self.page("/private/list", links(at("Excluded")))

    def _bulk(self):
        def endless(content_type):
            def answer(handler):
                handler.send_response(200)
                handler.send_header("Content-Type", content_type)
                handler.end_headers()
                while True:
                    handler.wfile.write(b"\x00\x01\x02" * 1000)

            return answer

        self._menu += ["/photo.JPG", "/manual.pdf?v=2"]
        self.page("/stream", endless("video/mp4"))
        self.page("/download", endless("application/octet-stream"))

    def _pages(self):
        self.page("/k/upper", "<title>Rates</title><p>TAR<b>IFF</b> list</p>")
        self.page("/k/wide", Reply("<p>tariff</p>".encode("utf-16"), content_type="text/html"))
        self.page("/k/unseen", '<script>tariff()</script><p hidden>tariff</p><img alt="tariff">')

    def _endless(self, handler):
        parts = urlsplit(handler.path)
        query = {name: values[0] for name, values in parse_qs(parts.query).items()}
        if parts.path == "/calendar":
            month = int(query["month"])
            days = (f"?month={month}&day={day}" for day in range(1, 8))
            return f'Month {month} <a rel="next" href="?month={month + 1}">Next</a>' + links(*days)
        if parts.path == "/shop":
            return "Shop" + links(*(f"?a={query['a']}{digit}" for digit in range(6)))
        if parts.path.startswith("/loop/"):
            return "Lost" + links("a/", "b/", "c/x.html", "y.html")
        if parts.path.startswith("/token/"):
            return "Session" + links(*(uuid4().hex for _ in range(3)))
        if parts.path.startswith("/mirage/"):
            return links(*(f"{uuid4().hex}.wsdl" for _ in range(2)))
        if parts.path == "/list":
            page = int(query["page"])
            more = f'<a href="?page={page + 1}">{page + 1}</a>' + links(f"/item/{page}")
            return more if page < LONG_LIST else links(self.service("LastPage"))
        if parts.path == "/cms":
            number = int(query["id"])
            word = "".join(chr(97 + int(digit)) for digit in str(number))
            children = [f"?id={n}" for n in range(number * 4 - 2, number * 4 + 2) if n < 90]
            return f"<p>{word}</p>" + links(*children, *[self.service("Cms")] * (number == 89))
        return "An item" if parts.path.startswith("/item/") else Reply("Not found", 404)
