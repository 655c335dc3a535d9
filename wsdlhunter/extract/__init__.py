"""Pure functions that read web pages: bytes in, dataclasses out."""
