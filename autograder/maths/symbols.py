"""The symbols that an answer may use, and the values that they range over."""

import re
from collections.abc import Iterator, Mapping
from copy import copy
from decimal import Decimal

from autograder.maths.read.functions import UNKNOWN, made_up
from autograder.maths.read.names import (
    HEADS,
    PRIMED,
    derivative_spellings,
    is_quantity,
    letters_in,
    spelling,
    split,
    stem,
)
from autograder.maths.read.typography import rewrites


class Symbols:
    """Names by domain, each a string such as `"w0 w1 sigma E[X]"`. docs/checking.md has them all.

    `shapes` maps a vector or matrix to its dimensions, and `families` a count to the lists of
    numbers that are indexed up to it. `functions` and `abbreviations` map a name to its formula.
    """

    def __init__(
        self,
        *,
        real: str = "",
        positive: str = "",
        small: str = "",
        whole: str = "",
        constants: str = "",
        values: Mapping[str, str] | None = None,
        shapes: Mapping[str, str] | None = None,
        symmetric: str = "",
        orthonormal: str = "",
        sum_to_one: str = "",
        diagonal: str = "",
        centred: str = "",
        orthogonal: str = "",
        columns: str = "",
        indices: str = "",
        families: Mapping[str, str] | None = None,
        functions: Mapping[str, str] | None = None,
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
        self.values = {
            name: tuple(map(Decimal, listed.replace(",", " ").split()))
            for name, listed in _by_name(values).items()
        }
        self.domains |= dict.fromkeys(self.values, "listed")
        self.counts = {name: n for n, names in _by_name(families).items() for name in split(names)}
        if undeclared := {*self.counts, *self.counts.values()} - set(self.domains):
            raise ValueError(f"families uses {', '.join(sorted(undeclared))}, with no domain")

        self.shapes = {name: tuple(split(shape)) for name, shape in _by_name(shapes).items()}
        self.shapes |= {name: (count,) for name, count in self.counts.items()}
        self.dimensions = list(
            dict.fromkeys(d for s in self.shapes.values() for d in s if d != "1")
        )
        self.domains |= {name: self.domains.get(name, "real") for name in self.shapes}
        self.domains |= {name: "whole" for name in self.dimensions if not name.isdecimal()}
        by_property = {
            "sum_to_one": sum_to_one,
            "centred": centred,
            "orthonormal": orthonormal,
            "symmetric": symmetric,
            "diagonal": diagonal,
        }
        shares = tuple(n for n in split(sum_to_one) if n in self.domains and n not in self.shapes)
        self.properties = {
            name: kind
            for kind, names in by_property.items()
            for name in split(names)
            if name not in shares[: len(shares) * bool(shares[1:])]
        }
        # What holds between several symbols.
        ties = [("sum_to_one", shares), ("orthogonal", tuple(split(orthogonal)))]
        self.ties = tuple((kind, names) for kind, names in ties if names)
        self.indices = tuple(split(indices))
        if odd := [name for name in self.indices if name in self.domains or not "a" <= name <= "z"]:
            raise ValueError(f"the index {odd[0]} must be a small letter that names no symbol")
        # The examples x_i of a d × n matrix are its columns.
        is_wide = re.fullmatch("[dDp][nNm]", "".join(self.shapes.get("X", ())))
        self.columns = tuple(split(columns)) + ("X",) * bool(is_wide)
        self.domains |= {n: "small" for n in split(sum_to_one) if self.domains.get(n) == "real"}
        self._check_shapes()

        self.functions = made_up(_by_name(functions))
        self.has_any_function = not UNKNOWN.keys().isdisjoint((functions or {}).values())
        if odd := [name for name in self.functions if not is_quantity(name)]:
            raise ValueError(f"functions needs {odd[0]} with its arguments, such as {odd[0]}(z)")
        self.abbreviations = _by_name(abbreviations)
        # The symbol whose density N(mean, variance) gives.
        self.variate = "".join(split(variate))
        self.by_spelling = {spelling(name): name for name in self.domains}
        if len(self.by_spelling) < len(self.domains):
            raise ValueError("two of the symbols are spellings of the same name")
        # P(x) may be typed for P(X), unless both are the question's.
        lowered = [name.lower() for name in self.by_spelling]
        self.in_any_case = {n.lower(): n for n in self.by_spelling if lowered.count(n.lower()) == 1}
        self.derivatives = {
            each: n
            for n in [*self.domains, *self.abbreviations]
            for each in derivative_spellings(n)
        }
        self.lettered = sorted({letter for name in self.domains for letter in letters_in(name)})
        self.stems = self._stems()
        self.spellings = rewrites([*(spellings or {}).items(), *self._usual_spellings()])
        # A grader may make its symbols anew for each student, and what is cached must still serve.
        self._identity = repr([vars(self) | {"stems": None}, spellings])

    def assuming(self, **facts: object) -> "Symbols":
        """A copy with these attributes replaced."""
        other = copy(self)
        vars(other).update(facts, _identity=self._identity + repr(facts))
        return other

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Symbols) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def _check_shapes(self) -> None:
        for name, shape in self.shapes.items():
            if not 1 <= len(shape) <= 2 or name in self.dimensions:
                raise ValueError(f"the shape of {name} must be one or two other names or numbers")
        orthogonal = dict(self.ties).get("orthogonal", ())
        if odd := {*self.properties, *self.columns, *orthogonal} - set(self.shapes):
            raise ValueError(f"{min(odd)} is said to be a vector or matrix, so it needs a shape")
        if len({(len(self.shapes[name]), *self.shapes[name]) for name in orthogonal}) > 1:
            raise ValueError("orthogonal needs vectors of one length")
        for name, kind in self.properties.items():
            shape = self.shapes[name]
            if kind in ("symmetric", "diagonal") and shape != (shape[0], shape[0]):
                raise ValueError(f"{name} is {kind}, so it needs a square shape")

    def _usual_spellings(self) -> Iterator[tuple[str, str]]:
        """Other ways to write what the question has, each with the way that is read."""
        for name, domain in self.domains.items():
            if domain == "constant":
                numbered = rf"(?<![A-Za-z])(?i:{name})(?![A-Za-z])(?:_\{{?\d\}}?|')?"
                yield rf"\b[cC]onst\b|{numbered}", name
        for name in ("σ", "τ"):
            if name in self.domains.keys() - self.shapes and f"{name}2" not in self.by_spelling:
                yield rf"\b{name}(?:2|_?sq(?:uared)?)\b", f"{name}^2"
        for name in ("φ", "Φ"):
            if len(self.shapes.get(name, ())) == 2:
                yield r"[φΦ] ?\( ?x(_\w|_\{\w\}|\^\{\(\w\)\}) ?\)", rf"{name}\1"
        for name in (name.partition("'")[0] for name in self.functions if "'(" in name):
            yield rf"\\frac\{{ ?[d∂] ?\}}\{{ ?[d∂] ?(\w) ?\}} ?{name} ?(?=\(\1\))", f"{name}'"
        for primed, letter in PRIMED.items():
            if letter in self.lettered:
                yield rf"(?<![A-Za-z']){primed}(?!')", letter

    def _stems(self) -> frozenset[str]:
        """What the names start with; and, after an underscore, their subscripts that are words."""
        names = [*self.domains, *self.abbreviations, *self.functions]
        stems = {stem(name) for name in names}
        stems |= {name.lower() for name, shape in self.shapes.items() if len(name) < len(shape)}
        stems |= {other for other, head in HEADS.items() if len(other) > 1 and head in stems}
        labels = {f"_{word}" for name in names for word in re.findall(r"_\{?([A-Za-z]+)", name)}
        # Whether Σ_k names something. Otherwise it starts a sum, even where Σ is a matrix.
        if len(self.shapes.get("Σ", ())) == 1 or any(name[1:] for name in names if name[0] == "Σ"):
            labels.add("Σ_")
        return frozenset(stems | labels | {"_max", "_min"})

    def variables(self, names: str) -> tuple[str, ...]:
        declared = tuple(self.by_spelling.get(spelling(name), "") for name in split(names))
        if not declared or not all(declared) or set(declared) & set(self.dimensions):
            raise ValueError(f"{names!r} must name symbols, other than dimensions")
        return declared

    def listed(self) -> str:
        """What a student is told may be used."""
        names = [name + "_i" * (name in self.counts) for name in self.domains]
        # A stand-in for a whole matrix is no letter, and is never typed.
        names = [name for name in names if name.lstrip("∇∂")[:1].isalpha()]
        return ", ".join([*names, *self.abbreviations, *self.functions])


def _by_name(table: Mapping[str, str] | None) -> dict[str, str]:
    return {name: value for names, value in (table or {}).items() for name in split(names)}
