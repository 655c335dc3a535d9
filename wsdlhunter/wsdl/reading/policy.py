"""Read what WS-Policy and required extensions ask of a client."""

from collections.abc import Iterable, Iterator

from wsdlhunter.wsdl.document import Document
from wsdlhunter.wsdl.policy import (
    ADDRESSING_2004,
    ADDRESSING_2005,
    NO_POLICY,
    UNDEFINED,
    Policy,
    all_of,
    one_of,
    requiring,
)
from wsdlhunter.wsdl.reading.context import Context
from wsdlhunter.wsdl.xml.namespaces import POLICY_ALL, WSDL11, WSDL20_ALL, tags
from wsdlhunter.wsdl.xml.repair import Element

_OPERATORS = tags(POLICY_ALL, "Policy", "All", "ExactlyOne", "OneOrMore", "PolicyReference")
_POLICIES = tuple(map(str, tags(POLICY_ALL, "Policy")))
_URI_ATTRIBUTES = tuple(map(str, tags(POLICY_ALL, "PolicyURIs")))
_REQUIRED = tags((WSDL11, *WSDL20_ALL, ""), "required")
_OPERATION = f"{{{WSDL11}}}operation"
_TRUE = ("true", "1")
_MAX_DEPTH = 48
_MAX_VALUE = 300
_ADDRESSING = ("UsingAddressing", "Addressing")
_RESPONSES = {"required": "AnonymousResponses", "prohibited": "NonAnonymousResponses"}
# They are read elsewhere, and some authors mark them as required too.
_UNDERSTOOD = frozenset(
    {"binding", "operation", "address", "body", "header", "headerfault", "fault", "UsingPolicy"}
)
_NO_PARAMETERS = frozenset({"Optional", "Ignorable", "Usage", "Preference", "required", "Id", "id"})

# By local name, which the versions of WS-SecurityPolicy and Microsoft's HTTP policy share.
_SLUGS = {
    "HttpsToken": "https",
    "SslTransportSecurity": "tls",
    "WindowsTransportSecurity": "windows",
    "RequireClientCertificate": "client-certificate",
    "@RequireClientCertificate=true": "client-certificate",
    "BasicAuthentication": "http-basic",
    "HttpBasicAuthentication": "http-basic",
    "DigestAuthentication": "http-digest",
    "HttpDigestAuthentication": "http-digest",
    "NegotiateAuthentication": "negotiate",
    "NtlmAuthentication": "ntlm",
    "UsernameToken": "username-token",
    "X509Token": "x509",
    "SamlToken": "saml",
    "IssuedToken": "issued-token",
    "KerberosToken": "kerberos",
    "SpnegoContextToken": "spnego",
    "SslContextToken": "tls-negotiation",
    "SecureConversationToken": "secure-conversation",
    "SecurityContextToken": "secure-conversation",
    "IncludeTimestamp": "timestamp",
    "SignedParts": "signature",
    "SignedElements": "signature",
    "Integrity": "signature",
    "EncryptedParts": "encryption",
    "EncryptedElements": "encryption",
    "Confidentiality": "encryption",
}


def security_slug(assertion: str) -> str | None:
    """Name the security that an assertion asks for, such as `username-token`."""
    return _SLUGS.get(assertion.rpartition("/")[2])


class Policies:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._by_id: dict[tuple[Document | None, str], tuple[Element, Document]] = {}
        self._read: dict[Element, Policy] = {}
        self._slugs: dict[Policy, tuple[str, ...]] = {}
        self._depth = 0
        self.in_use = False
        for document in context.closure.documents:
            namespaces = [ns for bound in document.prefixes.values() for ns in bound]
            if document.kind == "xsd":
                continue
            self.in_use |= any("policy" in ns or "addressing" in ns for ns in namespaces)
            if not any("policy" in ns for ns in namespaces):
                continue
            for policy in document.tree.iter(_POLICIES):
                for attribute, value in policy.items():
                    if attribute.rpartition("}")[2] in ("Id", "id", "Name"):
                        # WCF refers to a policy in another file as if it were in this one.
                        for scope in (document, None):
                            self._by_id.setdefault((scope, value), (policy, document))

    def attached(self, node: Element, document: Document) -> Policy:
        """Merge the policies of a binding, port, operation or other subject."""
        found = []
        for attribute in _URI_ATTRIBUTES:
            found += [self._referenced(uri, document) for uri in node.get(attribute, "").split()]
        for child in node.iterchildren("*"):
            if (tag := child.tag) in _OPERATORS:
                found.append(self._expression(child, document))
            elif tag != _OPERATION and (extension := _extension(child)):
                found.append(extension)
        return all_of(found)

    def of_messages(self, node: Element, document: Document) -> tuple[Policy, Policy]:
        """The policies that an operation gives its input, and its output and faults."""
        if not self.in_use:  # Looking into every operation is slow.
            return NO_POLICY, NO_POLICY
        sent = [self.attached(node, document)]
        received = sent.copy()
        for child in node.iterchildren("{*}input", "{*}output", "{*}fault", "{*}outfault"):
            side = sent if _local(child) == "input" else received
            side.append(self.attached(child, document))
        return all_of(sent), all_of(received)

    def security(self, *policies: Policy) -> tuple[str, ...]:
        """List the security that the policies mention, in any alternative."""
        slugs: set[str] = set()
        for policy in policies:
            if policy not in self._slugs:
                assertions = frozenset[str]().union(*policy)
                self._slugs[policy] = tuple(filter(None, map(security_slug, assertions)))
            slugs.update(self._slugs[policy])
        return tuple(sorted(slugs))

    def _referenced(self, uri: str, document: Document) -> Policy:
        name = uri.rpartition("#")[2]
        if found := self._by_id.get((document, name)) or self._by_id.get((None, name)):
            return self._expression(*found)
        self._context.report(f"the policy {uri} is not defined")
        return requiring(UNDEFINED + name[:_MAX_VALUE])

    def _expression(self, node: Element, document: Document) -> Policy:
        if (policy := self._read.get(node)) is not None:
            return policy
        if self._depth >= _MAX_DEPTH:
            self._context.report_cut(f"policies more than {_MAX_DEPTH} deep were left out")
            return NO_POLICY
        self._read[node] = policy = NO_POLICY  # For one that refers to itself.
        self._depth += 1
        operator = _OPERATORS.get(node.tag)
        children = (self._expression(child, document) for child in node.iterchildren("*"))
        if self._context.exhausted:
            pass
        elif operator == "PolicyReference":
            policy = self._referenced(node.get("URI", ""), document)
        elif operator in ("ExactlyOne", "OneOrMore"):
            # An empty choice allows nothing by the letter, but toolkits write it for "no policy".
            policy = one_of(children) or NO_POLICY
        else:
            policy = all_of(children) if operator else _assertion(node, children)
        self._depth -= 1
        self._context.afford(sum(map(len, policy)) // 10)
        self._read[node] = policy
        return policy


def _local(node: Element) -> str:
    return str(node.tag).rpartition("}")[2]


def _assertion(node: Element, nested: Iterable[Policy]) -> Policy:
    """Local names are enough, since the versions of a vocabulary ask for the same things."""
    attributes = {key.rpartition("}")[2]: value.strip() for key, value in node.items()}
    # Metro keeps its own settings in private assertions.
    if attributes.get("Ignorable") in _TRUE or attributes.get("visibility") == "private":
        return NO_POLICY
    name = _local(node)[:_MAX_VALUE]
    if name in _ADDRESSING:
        name = ADDRESSING_2004 if "schemas.xmlsoap.org" in str(node.tag) else ADDRESSING_2005
    parameters = sorted(_parameters(attributes, node.text or ""))
    if name == "Header":  # SignedParts lists several, and each is known by its parameters.
        name, parameters = f"{name}[{' '.join(parameters)}]", []
    policy = frozenset(
        frozenset({name, *(f"{name}/{each}" for each in (*alternative, *parameters))})
        for alternative in all_of(nested)
    )
    usage = attributes.get("Usage", "").rpartition(":")[2]  # The draft of 2002.
    optional = attributes.get("Optional") in _TRUE or usage in ("Optional", "Ignored", "Observed")
    return policy | NO_POLICY if optional else policy


def _parameters(attributes: dict[str, str], text: str) -> Iterator[str]:
    for key, value in attributes.items():
        if key == "IncludeToken":
            value = value.rpartition("/")[2]
        if key not in _NO_PARAMETERS and value not in ("false", "0"):
            yield f"@{key}={'true' if value in _TRUE else value[:_MAX_VALUE]}"
    if words := text.split():
        yield f"={' '.join(words)[:_MAX_VALUE]}"


def _extension(node: Element) -> Policy | None:
    """Read an extension element as the assertion that says the same."""
    name = _local(node)
    required = any(key in _REQUIRED and value.strip() in _TRUE for key, value in node.items())
    if name == "Anonymous" and (responses := _RESPONSES.get((node.text or "").strip())):
        return requiring(f"{ADDRESSING_2005}/{responses}")
    if name == "module":  # WSDL 2.0.
        uri = node.get("ref", "").strip()
        policy = requiring(ADDRESSING_2005 if "/addressing" in uri else uri[:_MAX_VALUE])
    elif name in _ADDRESSING or (required and name not in _UNDERSTOOD):
        policy = _assertion(node, ())
    else:
        return None
    return policy if required else policy | NO_POLICY
