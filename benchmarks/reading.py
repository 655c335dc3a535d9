"""CPU time to read WSDLs, beside zeep and bare lxml, on those that zeep loads.

WSDL_CORPUS names a folder of WSDLs. Without it, generated sample services are read.
"""

import gc
import logging
import os
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from urllib.parse import unquote, urlsplit

import zeep
from lxml import etree

from wsdlhunter.sample import wsdl as sample
from wsdlhunter.sample.generated import generated_registry
from wsdlhunter.sample.model import DOCUMENTS
from wsdlhunter.wsdl.bundle import bundle
from wsdlhunter.wsdl.closure import Closure, Missing, gather
from wsdlhunter.wsdl.contract import contract_hash, field_names
from wsdlhunter.wsdl.document import Document, Reference, Unreadable, parse
from wsdlhunter.wsdl.reading.describe import describe

ROUNDS = 3
SAMPLE_SIZE = 300
GOAL = 1 / 3
ORIGIN = "http://sample.invalid"


class Corpus(zeep.Transport):
    """Bytes in memory, the same for each reader. Nothing is ever fetched."""

    def __init__(self, folder: str | None) -> None:
        super().__init__()
        self.bodies: dict[str, bytes] = {}
        if folder:
            paths = Path(folder).absolute().rglob("*")
            self.roots = sorted(path.as_uri() for path in paths if path.suffix.lower() == ".wsdl")
            return
        services = generated_registry(SAMPLE_SIZE).services
        self.roots = [ORIGIN + service.wsdl_path for service in services]
        for service in services:
            for query in DOCUMENTS[service.stack]:
                url = f"{ORIGIN}{service.endpoint_path}?{query}"
                self.bodies[url] = sample.document(service, query, ORIGIN) or b""

    def load(self, url: str) -> bytes:
        if url not in self.bodies:
            if not url.startswith("file:"):
                raise OSError(f"{url} is not in the corpus")
            self.bodies[url] = Path(unquote(urlsplit(url).path)).read_bytes()
        return self.bodies[url]

    def closure(self, url: str) -> Closure:
        def load(reference: Reference) -> Document | Missing:
            try:
                return parse(self.load(reference.location), reference.location)
            except (OSError, Unreadable) as error:
                return Missing(reference.location, str(error))

        return gather(parse(self.load(url), url), load)


def main() -> None:
    logging.disable()
    warnings.simplefilter("ignore")
    corpus = Corpus(os.environ.get("WSDL_CORPUS"))
    parser = etree.XMLParser(resolve_entities=False, recover=True)
    parts: dict[str, list[str]] = {}

    def with_zeep(url: str) -> object:
        return zeep.wsdl.Document(url, corpus, settings=zeep.Settings())

    def for_the_catalog(url: str) -> object:
        closure = corpus.closure(url)
        offers = describe(closure).offers
        return [(contract_hash(each), field_names(each)) for each in offers], bundle(closure)

    for url in corpus.roots:
        try:
            if with_zeep(url).port_types:
                parts[url] = [document.url for document in corpus.closure(url).documents]
        except Exception:  # zeep fails in many ways.
            continue
    readers: dict[str, Callable[[str], object]] = {
        "zeep": with_zeep,
        "bare lxml": lambda url: [etree.fromstring(corpus.load(u), parser) for u in parts[url]],
        "wsdlhunter": lambda url: describe(corpus.closure(url)),
        "wsdlhunter, with hash and bundle": for_the_catalog,
    }
    gc.freeze()  # Or each collection would be charged for all the readers' modules.
    best = dict.fromkeys(readers, float("inf"))
    for _ in range(ROUNDS):
        for name, read in readers.items():
            started = time.process_time()
            for url in parts:
                read(url)
            gc.collect()  # Each pays for its own garbage.
            best[name] = min(best[name], time.process_time() - started)
    print(f"zeep loads {len(parts)} of {len(corpus.roots)} WSDLs. Best of {ROUNDS} rounds:")
    for name, seconds in best.items():
        print(f"{name:<34}{seconds:6.2f} s CPU  {seconds / best['zeep']:.2f} of zeep")
    print(f"The goal for wsdlhunter is at most {GOAL:.2f}.")
