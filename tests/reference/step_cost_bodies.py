"""The solutions in tests/data/step_cost.txt, as files."""

import re
from textwrap import indent

from tests.support import ROOT

HEADER = """import collections, functools, itertools, math, time
import numpy as np

def burn(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass

def rcd_least_squares(X, y, beta, eta, coordinates):
"""


def solutions(path=ROOT / "tests/data/step_cost.txt"):
    """By name: the source, and its points or "staff"."""
    found = re.findall(r"^== (\w+) (\w+)\n(.*?)(?=^==|\Z)", path.read_text(), re.M | re.S)
    return {name: (HEADER + indent(body, "    "), points) for name, points, body in found}
