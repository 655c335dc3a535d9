"""`wsdlhunter serve`: pages, a JSON API and a crawl form over the catalog."""
