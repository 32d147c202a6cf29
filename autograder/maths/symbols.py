"""The symbols that an answer may use, and the values that they range over."""

import re
from collections.abc import Mapping

from autograder.maths import spellings as usual
from autograder.maths.typography import normalise, rewrites

INDEX_LETTERS = frozenset("ijklt")


class Symbols:
    """Names by domain, each a string such as `"w0 w1 sigma"`.

    `small` symbols lie between 0 and 1, `whole` ones are integers from 2 up, and `constants` are
    positive and never grow. `families` maps a count to the symbols indexed up to it.
    `abbreviations` maps a name to its formula, and `spellings` a pattern to its replacement.
    """

    def __init__(
        self,
        *,
        real: str = "",
        positive: str = "",
        small: str = "",
        whole: str = "",
        constants: str = "",
        families: Mapping[str, str] | None = None,
        abbreviations: Mapping[str, str] | None = None,
        spellings: Mapping[str, str] | None = None,
        variate: str = "",
    ) -> None:
        by_domain = {
            "real": real,
            "positive": positive,
            "small": small,
            "whole": whole,
            "constant": constants,
        }
        self.domains = {name: key for key, names in by_domain.items() for name in split(names)}
        self.counts = {name: n for n, names in (families or {}).items() for name in split(names)}
        self.abbreviations = dict(abbreviations or {})
        # The symbol whose density N(mean, variance) gives.
        self.variate = variate
        if undeclared := {*self.counts, *self.counts.values()} - set(self.domains):
            raise ValueError(f"families uses {', '.join(sorted(undeclared))}, with no domain")
        self.spellings = rewrites([*(spellings or {}).items(), *self._usual_spellings()])
        self.stems = frozenset(stem(name) for name in [*self.domains, *self.abbreviations])

    def _usual_spellings(self) -> usual.Rules:
        rules = [*usual.NORMAL] if self.variate else []
        for name, domain in self.domains.items():
            if domain == "constant":
                rules += usual.for_constant(name)
            elif domain == "whole" and name in self.counts:
                rules += usual.for_sets(name)
        return rules + usual.for_variances(name for name in "στ" if name in self.domains)

    def listed(self) -> str:
        """What a student is told may be used."""
        names = [name + "_i" * (name in self.counts) for name in self.domains]
        # A stand-in for a whole matrix is no letter, and is never typed.
        return ", ".join(name for name in [*names, *self.abbreviations] if name[0].isalpha())


def split(names: str) -> list[str]:
    return normalise(names).replace(",", " ").split()


def stem(name: str) -> str:
    return re.sub(r"\d+$", "", name)
