"""Benchmarks. Each reports ratios measured within one run."""
