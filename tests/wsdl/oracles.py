"""Independent judges of what is written: zeep for bundles, libxml2 for envelopes."""

from pathlib import Path
from urllib.parse import unquote, urlsplit

import zeep
from lxml import etree

from wsdlhunter.files import write_files
from wsdlhunter.wsdl.bundle import ROOT_NAME, bundle

XSD = "http://www.w3.org/2001/XMLSchema"


class OnlyIn(zeep.Transport):
    """Reads the files of one folder, and never the network."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder

    def load(self, url):
        parts = urlsplit(url)
        path = Path(unquote(parts.path)).resolve()
        if parts.scheme not in ("", "file") or not path.is_relative_to(self.folder):
            raise OSError(f"{url} is outside {self.folder}")
        return path.read_bytes()


def zeep_operations(root, folder):
    """Each operation with its signature, as zeep reads them using only files in the folder."""
    document = zeep.wsdl.Document(str(root), OnlyIn(folder), settings=zeep.Settings())
    return {
        (str(name), str(operation))
        for name, binding in document.bindings.items()
        for operation in binding.all().values()
    }


def write_bundle(closure, folder):
    write_files(folder, bundle(closure), ROOT_NAME)
    return folder / ROOT_NAME


def validator(closure, folder):
    """Compile all the schemas of a closure, the inline ones too."""
    write_bundle(closure, folder)
    by_namespace = {}
    for wsdl in sorted(folder.glob("*.wsdl")):
        for number, schema in enumerate(etree.parse(wsdl).iter(f"{{{XSD}}}schema")):
            (folder / (name := f"{wsdl.stem}.{number}.xsd")).write_bytes(etree.tostring(schema))
            by_namespace.setdefault(schema.get("targetNamespace", ""), []).append(name)
    imports = ""
    for number, (namespace, names) in enumerate(by_namespace.items()):
        includes = "".join(f'<include schemaLocation="{name}"/>' for name in names)
        target = namespace and f'targetNamespace="{namespace}"'
        text = f'<schema xmlns="{XSD}" {target}>{includes}</schema>'
        (folder / f"all.{number}.xsd").write_text(text)
        source = namespace and f'namespace="{namespace}"'
        imports += f'<import {source} schemaLocation="all.{number}.xsd"/>'
    text = f'<schema xmlns="{XSD}" targetNamespace="urn:all">{imports}</schema>'
    return etree.XMLSchema(etree.fromstring(text, base_url=str(folder / "all.xsd")))
