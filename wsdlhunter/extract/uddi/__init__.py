"""UDDI v2 and v3 inquiry: what to ask a registry next, and what its replies mean."""
