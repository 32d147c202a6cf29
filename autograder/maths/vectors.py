"""Write out norms and dot products of short vectors, such as one listed as `v = (a, b)`."""

import re
from collections.abc import Mapping

# Components by vector, for the first pattern that an answer matches.
Conventions = Mapping[str, Mapping[str, str]]

_INDEX = r"(?:_\{?([ijk])\}?|\^\{?\(([ijk])\)\}?)?"
_NAME = rf"(?<![A-Za-z])([a-zθβ]){_INDEX}"
_COMPONENT = r"(?:[\w{}^ ]|\(i\)){1,20}"
_LISTED = re.compile(
    rf"{_NAME} *= *[(\[]({_COMPONENT}(?:,{_COMPONENT}){{1,3}})[)\]](?:\^\{{?T\}}?)?"
)
_SQUARED_NORM = re.compile(rf"‖ *{_NAME} *‖(?:_(?:2|\{{2\}}))?\^(?:2|\{{2\}})")
_DOT_PRODUCT = re.compile(rf"{_NAME} *(?:\^ ?T|\^\{{ *T\}}|[·@]) *([a-zθβ]){_INDEX}(?![\w^\[])")


def write_out_vectors(text: str, conventions: Conventions) -> str:
    """A student's own list comes before the question's `conventions`."""
    if not (_DOT_PRODUCT.search(text) or _SQUARED_NORM.search(text)):
        return text
    listed = {name: parts.split(",") for name, _, _, parts in _LISTED.findall(text)}
    bare = _LISTED.sub("", text)
    usual = next((found for sign, found in conventions.items() if re.search(sign, text)), {})

    def components(name: str, *indices: str | None) -> list[str]:
        script = "".join(f"_{index}" for index in indices if index)
        implied = usual.get(name, "").split()
        return listed.get(name) or [part + script * (not part.isdecimal()) for part in implied]

    def product(match: re.Match[str]) -> str:
        left, right = components(*match.groups()[:3]), components(*match.groups()[-3:])
        if not left or len(left) != len(right):
            return match[0]
        return "(" + " + ".join(f"({a})*({b})" for a, b in zip(left, right, strict=True)) + ")"

    written = _DOT_PRODUCT.sub(product, _SQUARED_NORM.sub(product, bare))
    return text if written == bare else written
