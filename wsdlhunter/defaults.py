"""Download defaults that crawls and commands share."""

from wsdlhunter import __version__

USER_AGENT = f"wsdlhunter/{__version__} (a crawler that looks for SOAP service descriptions)"
MAX_BYTES = 32 * 1024 * 1024
TIMEOUT = 60.0
