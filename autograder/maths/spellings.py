"""Ways of saying things that apply only when a question has a certain kind of symbol."""

from collections.abc import Iterable

Rules = list[tuple[str, str]]

_WITH_MEAN = (
    r"(?is)(?<![\w-])(?:an? )?(?:normal|normally|gaussian)\b[a-z ,]{0,30}?\bmean\b"
    r"(?: of| is|:|\s*(?:μ ?)?=)?(.{1,80}?)(?:,? and|,) (?:an? |with )?"
)
_SPREAD = r"(?: of| is|:| ?=)?\s*([^\s,.]+)"

# The normal distribution in words, with named arguments, and as SciPy has it.
NORMAL: Rules = [
    (r"\bnorm\(([^\n]{1,200})\)\.pdf\((\w+)\)", r"norm.pdf(\2, \1)"),
    (r"(pdf\(.{1,40})\bloc ?=(.{1,200})\bscale ?=", r"\1\2"),
    (r"\b(?:N|[nN]ormal|Gaussian) ?\(\s*(?:mean|μ)\s*=", "N("),
    (r",\s*(?:var|variance)\s*=(?=[^,]*\))", ","),
    (rf"{_WITH_MEAN}variance{_SPREAD}", r" N(\1, \2)"),
    (rf"{_WITH_MEAN}(?:standard deviation|std(?: dev)?|sd){_SPREAD}", r" N(\1, (\2)^2)"),
]


def for_constant(name: str) -> Rules:
    """`const`, `c_1`, `C'` and "plus a constant" are all some constant."""
    terms = r"(?:constant )?terms? (?:not depending on|independent of|free of) \w+"
    return [
        (rf"\(\+ (?:a |some )?(?:{terms}|const\w*\.?)\)", f"+ {name}"),
        (rf"(?:[-+]|\bplus)\s*(?:an? |some )?(?:{terms}|[cC]onstants?\b)", f"+ {name}"),
        (rf"\b[cC]onst\b|(?<![A-Za-z])(?i:{name})(?![A-Za-z])(?:_\{{?\d\}}?|')?", name),
    ]


def for_variances(deviations: Iterable[str]) -> Rules:
    """In code, `sigma2` and `sigma_sq` name the square."""
    return [(rf"\b{name}(?:2|_?sq(?:uared)?)\b", f"{name}^2") for name in deviations]


def for_sets(name: str) -> Rules:
    """A family of sets, read as their sizes: their union, and members singled out."""
    largest = "(?:size of the )?(?:largest|biggest|maximum) (?:class|set|one)(?: size)?"
    return [
        (rf"\|{name}\|_\{{?\s*(max|min)\}}?", rf"{name}_\1"),
        (rf"(?<=[\d}}…]) [Uu] (?=[{name}…])|\bU(?=_)", " ∪"),
        (r"_\{?([ijk])(?:_star|\*(?=[|}]))(?:(?<=[r*])\})?", r"_\1"),
        (rf"\b{name}\*(?=[| ])", f"{name}_star"),
        (rf"\b(?:is|denotes|be) the {largest}", f"= max_k {name}_k "),
        (r"(?<=_star) +(?:is|denotes) the \w+ (?:containing|that|with)\b", f" = {name}_i, with"),
    ]
