"""The share of sample requests that libxml2 finds valid, over every literal operation.

WSDL_CORPUS names a folder of WSDLs. Without it, generated sample services are used. A WSDL counts
if its imports are all there and libxml2 compiles its schemas.
"""

import os
import time
from collections import Counter
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory

from lxml import etree

from benchmarks.reading import Corpus
from tests.wsdl.oracles import validator
from wsdlhunter.errors import Unreadable
from wsdlhunter.wsdl.model import Operation, Payload
from wsdlhunter.wsdl.reading.describe import describe
from wsdlhunter.wsdl.samples.request import sample_request
from wsdlhunter.wsdl.xml.namespaces import XSI


def literal_input(operation: Operation) -> Payload | None:
    """That of the first SOAP binding, if none of them is encoded."""
    inputs = [each.input for each in operation.bindings if each.protocol.startswith("soap")]
    return inputs[0] if inputs and all(each and each.use == "literal" for each in inputs) else None


def complaint(envelope: str, payload: Payload, schema: etree.XMLSchema) -> str:
    """Judge the body's parts and the declared headers. A part without an element has its type."""
    root = etree.fromstring(envelope)
    types = {(f.namespace, f.name): f.type.name for f in (*payload.body, *payload.headers)}
    parts = {field.name for field in (*payload.body, *payload.headers) if field.kind == "part"}
    body = root.find("{*}Body/*" if payload.wrapper else "{*}Body")
    nodes = list(body.iterchildren("*"))
    if len(payload.body) == 1 and payload.body[0].kind == "part" and not payload.wrapper:
        body.tag, nodes = payload.body[0].name, [body]
    if len(nodes) != len(payload.body):
        return "a part is missing"
    for node in (*nodes, *root.iterfind("{*}Header/*")):
        name = etree.QName(node)
        if (key := (name.namespace or "", name.localname)) not in types and node not in nodes:
            continue  # WS-Addressing or a login, which no schema of the WSDL need declare.
        prefixes, attributes = node.nsmap, dict(node.attrib)
        if name.localname in parts and (type_ := types.get(key)):
            prefixes |= {"part": type_.namespace} if type_.namespace else {}
            written = f"part:{type_.local}" if type_.namespace else type_.local
            attributes.setdefault(f"{{{XSI}}}type", written)
            node.tag = "{urn:all}part"
        alone = etree.Element(node.tag, attributes, prefixes)
        alone.text = node.text
        alone.extend(map(deepcopy, node))
        if not schema.validate(alone):
            return str(schema.error_log[0].message)
    return ""


def main() -> None:
    corpus = Corpus(os.environ.get("WSDL_CORPUS"))
    tally: Counter[str] = Counter()
    seconds = 0.0
    for url in corpus.roots:
        try:
            closure = corpus.closure(url)
            with TemporaryDirectory() as folder:
                schema = validator(closure, Path(folder))
        except (Unreadable, etree.LxmlError):
            continue
        for service in describe(closure).offers if closure.complete else ():
            for operation in service.operations:
                started = time.process_time()
                payload = literal_input(operation)
                if not (payload and (sample := sample_request(service, operation))):
                    continue
                seconds += time.process_time() - started
                fault = complaint(sample.envelope, payload, schema)
                tally[url] += 1
                tally["all"] += 1
                tally["invalid"] += bool(fault)
                tally["undeclared"] += "No matching global declaration" in fault
                tally["admitted"] += bool(fault and sample.notes)
                tally["false alarms"] += bool(sample.notes and not fault)
                if fault or sample.notes:
                    print(f"{url.rpartition('/')[2]} {operation.name}: {fault[:200] or 'valid'}")
                    print(*(f"    {note}\n" for note in sample.notes[:1]), end="")
    valid, wsdls = tally["all"] - tally["invalid"], sum(url in tally for url in corpus.roots)
    print(f"{valid} of {tally['all']} samples are valid ({valid / max(tally['all'], 1):.2%}).")
    print(f"They are of {wsdls} of {len(corpus.roots)} WSDLs, and took {seconds:.1f} s of CPU.")
    print(f"{tally['admitted']} of the {tally['invalid']} invalid ones say so in a note.")
    print(f"For {tally['undeclared']} of them the WSDL does not declare the message's element.")
    print(f"{tally['false alarms']} valid ones have a note.")
