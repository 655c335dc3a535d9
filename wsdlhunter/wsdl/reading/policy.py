"""Name the security that WS-Policy asks of a client."""

from wsdlhunter.wsdl.document import Document
from wsdlhunter.wsdl.reading.context import Context
from wsdlhunter.wsdl.xml.namespaces import POLICY_ALL, tags
from wsdlhunter.wsdl.xml.repair import Element

_POLICIES = tuple(map(str, tags(POLICY_ALL, "Policy")))
_REFERENCES = tags(POLICY_ALL, "PolicyReference")
_ATTACHED = (*_POLICIES, *map(str, _REFERENCES))
_URI_ATTRIBUTES = tuple(map(str, tags(POLICY_ALL, "PolicyURIs")))

# By local name, which the versions of WS-SecurityPolicy and Microsoft's HTTP policy share.
_ASSERTIONS = {
    "HttpsToken": "https",
    "SslTransportSecurity": "tls",
    "WindowsTransportSecurity": "windows",
    "RequireClientCertificate": "client-certificate",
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


class Policies:
    """Alternatives are not told apart: the result is all that a policy mentions."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._by_id: dict[tuple[Document | None, str], tuple[Element, Document]] = {}
        self._read: dict[Element, tuple[set[str], list[str]]] = {}
        self.in_use = False
        for document in context.closure.documents:
            namespaces = (ns for bound in document.prefixes.values() for ns in bound)
            if document.kind == "xsd" or not any("policy" in ns for ns in namespaces):
                continue
            self.in_use = True
            for policy in document.tree.iter(_POLICIES):
                for attribute, value in policy.items():
                    if attribute.rpartition("}")[2] in ("Id", "id", "Name"):
                        # WCF refers to a policy in another file as if it were in this one.
                        for scope in (document, None):
                            self._by_id.setdefault((scope, value), (policy, document))

    def security(self, node: Element, document: Document, *, deep: bool = False) -> tuple[str, ...]:
        """Read the policies attached to a node and, if `deep`, to its children."""
        if not self.in_use:
            return ()
        pending: list[tuple[Element, Document]] = []
        for subject in (node, *node.iterchildren("*")) if deep else (node,):
            pending += [(policy, document) for policy in subject.iterchildren(_ATTACHED)]
            for attribute in _URI_ATTRIBUTES:
                pending += self._resolve(subject.get(attribute, "").split(), document)
        slugs: set[str] = set()
        seen: set[Element] = set()
        while pending and self._context.afford(1):
            policy, document = pending.pop()
            if policy not in seen:
                seen.add(policy)
                if policy not in self._read:
                    self._read[policy] = _assertions_and_references(policy)
                assertions, uris = self._read[policy]
                slugs |= assertions
                pending += self._resolve(uris, document)
        return tuple(sorted(slugs))

    def _resolve(self, uris: list[str], document: Document) -> list[tuple[Element, Document]]:
        policies = []
        for uri in uris:
            name = uri.rpartition("#")[2]
            if found := self._by_id.get((document, name)) or self._by_id.get((None, name)):
                policies.append(found)
            else:
                self._context.report(f"the policy {uri} is not defined")
        return policies


def _assertions_and_references(policy: Element) -> tuple[set[str], list[str]]:
    slugs, uris = set(), []
    for node in policy.iter("*"):
        if node.tag in _REFERENCES:
            uris.append(node.get("URI", ""))
        elif slug := _ASSERTIONS.get(str(node.tag).rpartition("}")[2]):
            slugs.add(slug)
            if node.get("RequireClientCertificate") == "true":
                slugs.add("client-certificate")
    return slugs, uris
