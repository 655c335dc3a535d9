"""The `wsdlhunter` command."""
