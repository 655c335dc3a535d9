import pytest

from wsdlhunter.extract.usages.addresses import clean, place_key
from wsdlhunter.extract.usages.scanner import Scanner, looks_like_code

PAY = "http://erp.example/pay"


def found(**files):
    scanner = Scanner()
    for name, text in files.items():
        scanner.scan(name, text)
    return [each.address for each in scanner.mentions()]


@pytest.mark.parametrize(
    "text",
    [
        f'<client><endpoint name="a"\n address="{PAY}"\n binding="basicHttpBinding"/></client>',
        f'<jaxws:client id="pay" serviceClass="a.Pay" address="{PAY}"/>',
        f'<bean class="a.WebServiceTemplate"><property name="defaultUri" value="{PAY}"/></bean>',
        f'<setting name="App_PayWebService">\n  <value>{PAY}</value>\n</setting>',
        f'<service name="a"><port binding="b"><soap12:address location="{PAY}"/></port></service>',
        f'<con:interface type="wsdl"><con:endpoints><con:endpoint>{PAY}</con:endpoint>',
        f"&lt;soap:address location=&quot;{PAY}&quot;/&gt;",
        "pay.soap.url=http\\://erp.example/pay",
        '{"wsdl": "http:\\/\\/erp.example\\/pay?wsdl"}',
        f"soap:\n  pay:\n    timeout: 3\n    url: {PAY}\n",
        f"[webservice]\nurl = {PAY}\n",
        f"pay.wsdl=classpath:pay.wsdl\npay.url={PAY}",
        f'<add key="LicenseTokenSoapUrl" value="{PAY}"/>',
        "importServiceUrl=http://ann:1234^x@erp.example/pay?wsdl",
        f'<to uri="cxf://{PAY}?serviceClass=a.Pay"/>',
        f'context.put(BindingProvider.ENDPOINT_ADDRESS_PROPERTY, "{PAY}");',
        f'<binding.ws port="http://a.example/x#wsdl.endpoint(A/B)" location="{PAY}?WSDL"/>',
        "base=http://erp.example\npay.wsdl=${base}/pay?wsdl",
        f"pay.soap.endpoint=${{PAY_URL:{PAY}}}",
        'String BASE = "http://erp.example";\nnew URL(BASE + "/pay?WSDL");',
        f'$client = new SoapClient(null, ["location" => "{PAY}", "uri" => "urn:pay"]);',
        f'import org.ksoap2.*;\nString NAMESPACE = "http://erp.example/";\nString URL = "{PAY}";',
        f'headers = {{"Content-Type": "text/xml"}}\nrequests.post("{PAY}", body, headers)',
        "soap.createClient('http://ann:p@ss/w0rd@erp.example/pay?wsdl&apikey=s3cret')",
    ],
)
def test_an_address_with_evidence_is_found(text):
    assert found(file=text) == [PAY]


@pytest.mark.parametrize(
    "text",
    [
        '<definitions xmlns:soap="urn:s" targetNamespace="http://erp.example/Pay.asmx"/>',
        '<soap:operation soapAction="http://erp.example/services/Pay"/>',
        '<wsdl:types><xs:import schemaLocation="http://erp.example/Pay.svc?xsd=xsd0"/>',
        'import javax.xml.ws.*; new QName("http://erp.example/ws/pay", "Pay");',
        'call.setSOAPActionURI("http://erp.example/Pay.asmx/Charge");',
        '<endpoint address="http://erp.example/Pay.svc" binding="webHttpBinding"/>',
        '<!-- <endpoint address="http://erp.example/Old.svc"/> -->',
        "# pay.wsdl=http://erp.example/old?wsdl",
        '<add key="ShopUrl" value="http://shop.example/a"/>\n<system.serviceModel/>',
        "pay:\n  wsdl: classpath:pay.wsdl\nmetrics:\n  endpoint: http://metrics.example/push",
        f"<wsdl:documentation>Read {PAY} first</wsdl:documentation>",
        "api.url=https://erp.example/api/v1\nhelp.url=https://erp.example/services/desk",
        'import javax.xml.ws.*; Endpoint.publish("http://localhost:9000/ws/pay", new Pay());',
        f'<con:settings id="soapui.impl.wsdl.WsdlRequest"/><con:endpoint>{PAY}</con:endpoint>',
    ],
)
def test_names_comments_and_rest_are_no_usages(text):
    assert found(file=text) == []


@pytest.mark.parametrize("path", ["/services/Billing", "/ws/billing", "/app/BillingService"])
def test_a_path_in_the_manner_of_a_soap_stack_needs_no_other_evidence(path):
    assert found(file=f"billing.url=http://erp{path}") == [f"http://erp{path}"]


def test_one_file_explains_another():
    settings = f"pay.url={PAY}\nshop.url=http://shop.example/a\nsoap.uri=http://erp.example/types"
    code = 'import org.springframework.ws.*;\n@Value("${pay.url}") String url;'
    schema = '<schema targetNamespace="http://erp.example/types"/>'
    assert found(settings=settings, code=code, schema=schema) == [PAY]


def test_an_address_is_given_once_with_its_first_line():
    scanner = Scanner()
    scanner.scan("a", "/* a\n*/\nnet.tcp://erp:808/Q\nhttp://erp/A.asmx/Add\nhttp://erp/A.asmx", 11)
    assert [(each.address, each.line) for each in scanner.mentions()] == [
        ("net.tcp://erp:808/Q", 13),
        ("http://erp/A.asmx", 14),
    ]


@pytest.mark.parametrize(
    "text",
    ["wsdl=http://${HOST}/pay?wsdl", 'get(host() + "/Pay.asmx")', 'soap("http://erp/ws/" + name)'],
)
def test_an_address_with_an_unknown_part_is_admitted(text):
    assert found(file=text) == [None]


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("http://ann:s3c#ret@erp/A.svc;jsessionid=s3cret?sig=s3cret#s3cret", "http://erp/A.svc"),
        ("http://erp/(S(s3cret))/A.asmx?wsdl&pw=s3cret", "http://erp/A.asmx?wsdl"),
        ("http://erp:81/A.asmx?user=ann@erp.example&pw=s3cret", "http://erp:81/A.asmx"),
        ("http://erp/srt?sap-client=100&sap-password=s3cret", "http://erp/srt?sap-client=100"),
        ("http://erp/soap/0123456789abcdef0123456789abcdef/a", "http://erp/soap/***/a"),
        ("http://erp/soap/k3Jd9Xm2Qp7Lw4Zr8Tb1Vn6Y", "http://erp/soap/***"),
        ("http://erp/Customer360ServiceSoap12Port", "http://erp/Customer360ServiceSoap12Port"),
    ],
)
def test_secrets_are_taken_out_of_an_address(written, kept):
    assert clean(written) == kept


def test_spellings_of_one_address_share_a_key():
    assert place_key("https://ERP/Pay.asmx?WSDL") == place_key("http://erp/pay.asmx/Charge")
    assert place_key("http://erp/soap?services=a") != place_key("http://erp/soap?services=b")


@pytest.mark.parametrize(
    ("name", "text", "is_code"),
    [
        ("web.config.txt", '<?xml version="1.0"?>\n<configuration/>', True),
        ("a.properties", f"pay={PAY}", True),
        (".env", f"PAY={PAY}", True),
        ("a.yml", f"pay:\n  url: {PAY}", True),
        ("a.json", f'{{\n"pay": "{PAY}"\n}}', True),
        ("hosts.yml", f"- {PAY}?a=1\n- crm02", False),
        ("hosts.conf", "erp01\n# old\ncrm02", False),
        ("hosts.csv", f"Inventory;;\nName;URL;Note\nPay;{PAY};a=b", False),
        ("hosts", f"<{PAY}>\nPay: {PAY}", False),
    ],
)
def test_code_is_told_from_a_list_of_hosts(name, text, is_code):
    assert looks_like_code(name, text.splitlines(keepends=True)) == is_code
