"""Read WSDLs: bytes in, dataclasses out. No network, files, database or Scrapy.

sniff -> document.parse -> closure.gather -> read.describe -> contract
                                          -> bundle
"""
