import json
from datetime import UTC, datetime

import pytest

from wsdlhunter.extract.usages.log_lines import LineReader
from wsdlhunter.extract.usages.logs import Tally

WHEN = datetime(2026, 3, 2, 8, 0, 5, tzinfo=UTC)
CLF, ISO = "[02/Mar/2026:09:00:05 +0100]", "2026-03-02T08:00:05.120Z"
POST, CXF = '"POST /api/pay HTTP/1.1"', '"Apache-CXF/3.5"'
HAPROXY = "10.1.1.9:4711 [02/Mar/2026:08:00:05.120] in~ erp/a 1/0/2/3/6 200 51 - - ---- 1/1/1 0/0"
AWS = "10.1.1.9:4711 10.0.0.5:80 0.001 0.1 0.000 200 200 9 51 "
AWS += f'"POST https://erp.example:443/api/pay HTTP/1.1" {CXF}'
FIELDS = "#Fields: date time s-ip cs-method cs-uri-stem cs-uri-query s-port c-ip cs(User-Agent)"
GIVEN, PLAIN, TLS = "https://given.example", "http://erp.example", "https://erp.example"

FORMATS = {
    "combined": (f'10.1.1.9 - ann {CLF} {POST} 200 51 "-" {CXF}', GIVEN),
    "virtual host": (f'erp.example:443 10.1.1.9 - - {CLF} {POST} 500 51 "-" {CXF}', TLS),
    "host second": (f'10.1.1.9 erp.example - {CLF} {POST} 200 51 "-" {CXF}', PLAIN),
    "forwarded first": (f'10.1.1.9 10.0.0.2 - - {CLF} {POST} 200 51 "-" {CXF}', GIVEN),
    "forwarded last": (f'10.0.0.2 - - {CLF} {POST} 200 51 "-" {CXF} "10.1.1.9, 10.0.0.1"', GIVEN),
    "labelled host": (f'10.1.1.9 - - {CLF} {POST} 200 51 "-" {CXF} host=erp.example', PLAIN),
    "syslog": (f'Mar  2 09:00:05 web1 nginx: 10.1.1.9 - - {CLF} {POST} 200 51 "-" {CXF}', GIVEN),
    "haproxy": (f"Mar  2 08:00:05 lb haproxy[7]: {HAPROXY} {{erp.example|zeep}} {POST}", TLS),
    "elb": (f"{ISO} balancer {AWS} - -", TLS),
    "alb": (f'h2 {ISO} app/balancer/50dc {AWS} - - arn "Root=1" "-" "-" 0', TLS),
    "envoy": (
        f'[{ISO}] {POST} 200 - 9 51 3 2 "10.1.1.9" {CXF} "id" "erp.example" "10.0.0.5:80"',
        PLAIN,
    ),
    "istio": (
        f'[{ISO}] {POST} 200 - via_upstream - "-" 9 51 3 2 "-" {CXF} "id" "erp.example" '
        '"10.0.0.5:80" inbound|80|| 10.0.0.4:1 10.0.0.5:80 10.1.1.9:4711 - default',
        PLAIN,
    ),
    "traefik": (
        f'10.1.1.9 - - {CLF} {POST} 200 51 "-" {CXF} 7 "erp@docker" "http://10.0.0.5:81" 3ms',
        "http://10.0.0.5:81",
    ),
    "w3c": (
        f"{FIELDS} sc-status\n2026-03-02 08:00:05 10.0.0.5 POST /api/pay - 443 10.1.1.9 gSOAP 200",
        "https://10.0.0.5",
    ),
    "w3c on loopback": (
        f"{FIELDS} sc-status\n2026-03-02 08:00:05 ::1 POST /api/pay - 80 10.1.1.9 gSOAP 200",
        GIVEN,
    ),
    "w3c with a host": (
        f"{FIELDS} cs-host X-Forwarded-For sc-status\n"
        "2026-03-02 08:00:05 10.0.0.5 POST /api/pay - 8080 10.1.1.9 gSOAP/2 erp.example - 200",
        "http://erp.example:8080",
    ),
    "table": (
        "Time;Client IP;Host;Method;Path;Status;User agent\n"
        f"{ISO};10.1.1.9;erp.example;POST;/api/pay;200;suds",
        PLAIN,
    ),
    "logfmt": (
        f"ts={ISO} client_ip=10.1.1.9 method=POST path=/api/pay status=200 user_agent={CXF}",
        GIVEN,
    ),
    "nginx json": (
        json.dumps(
            {"time_local": CLF[1:-1], "remote_addr": "10.1.1.9", "request": POST[1:-1]}
            | {"status": "200", "content_type": "text/xml", "http_x_forwarded_for": ""}
        ),
        GIVEN,
    ),
    "traefik json": (
        json.dumps(
            {"StartUTC": ISO, "ClientHost": "10.1.1.9", "RequestAddr": "erp.example"}
            | {"RequestMethod": "POST", "RequestPath": "/api/pay", "RequestScheme": "https"}
            | {"DownstreamStatus": 200, "request_Soapaction": "pay"}
        ),
        TLS,
    ),
    "caddy": (
        json.dumps(
            {"ts": WHEN.timestamp(), "status": 200}
            | {
                "request": {"remote_ip": "10.1.1.9", "method": "POST", "host": "erp.example"}
                | {"uri": "/api/pay", "headers": {"User-Agent": ["PHP-SOAP/8"]}}
            }
        ),
        PLAIN,
    ),
    "docker": (json.dumps({"log": f'10.1.1.9 - - {CLF} {POST} 200 51 "-" {CXF}\n'}), GIVEN),
}


@pytest.mark.parametrize(("text", "origin"), FORMATS.values(), ids=FORMATS)
def test_each_format_gives_the_address_the_caller_and_the_time(text, origin):
    log = Tally().read("log", text.splitlines(), GIVEN, insist=False)
    [usage] = log.usages
    assert (usage.address, usage.caller) == (origin + "/api/pay", "10.1.1.9")
    assert (usage.requests, usage.last_used, log.unreadable) == (1, WHEN, 0)


def test_the_comma_separated_format_of_iis():
    line = "10.1.1.9, -, 3/2/2026, 8:00:05, W3SVC1, W, 10.0.0.5, 4, 9, 5, 200, 0, POST, /a.svc, -,"
    [usage] = Tally().read("log", [line], None, insist=False).usages
    assert (usage.address, usage.last_used) == ("http://10.0.0.5/a.svc", WHEN)


@pytest.mark.parametrize(
    ("line", "is_meant"),
    [
        ("#Date: 2026-03-02", True),
        (f'10.1.1.9 - - {CLF} "-" 408 0', True),
        (f'10.1.1.9 - - {CLF} "\\x16\\x03\\x01" 400 0', True),
        (f'10.1.1.9 - - {CLF} "POST /api/p', False),
        (f"10.1.1.9 - - [31/Feb/2026:09:00:05 +0100] {POST} 200 51", False),
        ('{"status": 200, "request": {}', False),
        ('{"a":' * 5000 + "}", False),
    ],
    ids=range(7),
)
def test_a_line_without_a_request_is_told_from_a_damaged_one(line, is_meant):
    assert LineReader().read(line) is is_meant
