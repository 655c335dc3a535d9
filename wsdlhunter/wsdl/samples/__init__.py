"""Sample requests."""
