"""A made-up registry, intranet and partner, served on loopback for tutorials and tests."""
