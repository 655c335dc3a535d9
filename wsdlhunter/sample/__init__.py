"""A made-up service registry, served on loopback for first runs, tests and benchmarks."""
