"""Find the ways to SOAP services on a site whose layout nobody has described."""
