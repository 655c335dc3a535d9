"""How much of a document or closure is read before it is taken to be hostile."""

from dataclasses import dataclass

from wsdlhunter.config import Config


@dataclass(frozen=True, slots=True)
class Limits:
    nesting: int = 256
    """Elements inside one another in a document (WSDLHUNTER_MAX_NESTING)."""

    depth: int = 30
    """Imports between the root and a document (WSDLHUNTER_MAX_IMPORT_DEPTH)."""

    documents: int = 2000
    """Locations that one closure may ask for (WSDLHUNTER_MAX_IMPORTS)."""

    closure_bytes: int = 256 * 1024 * 1024
    """Size of all the documents of a closure (WSDLHUNTER_MAX_CLOSURE_BYTES)."""

    fields: int = 1_000_000
    """Fields of a closure once groups and base types are written out (WSDLHUNTER_MAX_FIELDS)."""


DEFAULT_LIMITS = Limits()


def limits_of(config: Config) -> Limits:
    return Limits(
        nesting=config.max_nesting,
        depth=config.max_import_depth,
        documents=config.max_imports,
        closure_bytes=config.max_closure_bytes,
        fields=config.max_fields,
    )
