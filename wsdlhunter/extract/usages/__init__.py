"""Who calls which SOAP address, as access logs, configuration and source code tell it."""
