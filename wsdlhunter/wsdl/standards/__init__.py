"""The schemas of standards, which WSDLs use without always saying where they are."""
