"""Runs student code in other processes. `inside/` is their code; the rest is the trusted side."""
