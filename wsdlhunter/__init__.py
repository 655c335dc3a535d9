"""Find SOAP web services, keep their WSDLs, and watch them for changes."""

__version__ = "0.1.0"
