"""Independent judges of what is written: zeep for bundles, libxml2 for envelopes."""

from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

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
        parts = urlsplit(Path(url).as_uri() if Path(url).drive else url)
        path = Path(url2pathname(parts.path)).resolve()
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


class NoNetwork(etree.Resolver):
    def resolve(self, url, public_id, context):
        if "://" in url:
            return self.resolve_string("<refused/>", context)
        return None


def validator(closure, folder):
    return compile_schemas(write_bundle(closure, folder).parent)


def compile_schemas(folder):
    """Compile all the schemas of the WSDLs in a folder together, the inline ones too."""
    schemas = [
        (f"{wsdl.stem}.{number}.inline", schema)
        for wsdl in sorted(folder.glob("*.wsdl"))
        for number, schema in enumerate(etree.parse(wsdl).iter(f"{{{XSD}}}schema"))
    ]
    # libxml2 reads one file for each namespace, so each gets a file that includes its schemas.
    includes = {}
    for name, schema in schemas:
        if len(schema.xpath("*[local-name() != 'import']")) or schema.get("targetNamespace"):
            includes.setdefault(schema.get("targetNamespace", ""), {})[name] = None
    imports = [node for _, schema in schemas for node in schema.iterfind(f"{{{XSD}}}import")]
    for wsdl in sorted(folder.glob("*.wsdl")):
        imports += etree.parse(wsdl).iterfind(f"{{*}}types/{{{XSD}}}import")
    for node in imports:
        if location := node.get("schemaLocation"):
            includes.setdefault(node.get("namespace", ""), {})[location] = None
    files = {namespace: f"{number}.all" for number, namespace in enumerate(includes)}
    for node in imports:
        if node.get("namespace", "") in files:
            node.set("schemaLocation", files[node.get("namespace", "")])
    for name, schema in schemas:
        (folder / name).write_bytes(etree.tostring(schema))
    everything = etree.Element(f"{{{XSD}}}schema", targetNamespace="urn:all")
    for namespace, names in includes.items():
        whole = etree.Element(everything.tag, {"targetNamespace": namespace} if namespace else {})
        for name in names:
            etree.SubElement(whole, f"{{{XSD}}}include", schemaLocation=name)
        (folder / files[namespace]).write_bytes(etree.tostring(whole))
        node = etree.SubElement(everything, f"{{{XSD}}}import", schemaLocation=files[namespace])
        node.attrib.update({"namespace": namespace} if namespace else {})
    etree.SubElement(everything, f"{{{XSD}}}element", name="part")  # Takes any `xsi:type`.
    parser = etree.XMLParser()
    parser.resolvers.add(NoNetwork())
    text = etree.tostring(everything)
    return etree.XMLSchema(etree.fromstring(text, parser, base_url=str(folder / "all")))
