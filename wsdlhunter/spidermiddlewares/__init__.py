"""Filter, after extraction: which links are kept, and the visit that they make up."""
