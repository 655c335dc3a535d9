"""Benchmarks. Each module with a `main` gives a ratio to a baseline from the same run."""
