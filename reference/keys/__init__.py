"""The keys to the written questions: each takes an answer as read, and gives a verdict."""

from reference.keys import kernel, pac, rcd, regression, vc

__all__ = ["kernel", "pac", "rcd", "regression", "vc"]
