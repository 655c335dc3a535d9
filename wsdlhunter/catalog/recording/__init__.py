"""From a WSDL's closure to services, versions, changes and bundles."""
