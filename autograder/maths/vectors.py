"""Write out norms and dot products of the short vectors that a student lists, as `w = (a, b)`."""

import re

_INDEX = r"(?:_\{?i\}?|\^\{?\(i\)\}?)?"
_NAME = rf"(?<![A-Za-z])([a-zθβ]){_INDEX}"
_COMPONENT = r"(?:[\w{}^ ]|\(i\)){1,20}"
_LISTED = re.compile(
    rf"{_NAME} *= *[(\[]({_COMPONENT}(?:,{_COMPONENT}){{1,3}})[)\]](?:\^\{{?T\}}?)?"
)
_SQUARED_NORM = re.compile(rf"‖ *{_NAME} *‖(?:_(?:2|\{{2\}}))?\^(?:2|\{{2\}})")
_DOT_PRODUCT = re.compile(rf"{_NAME} *(?:\^T|\^\{{T\}}|[·@]) *([a-zθβ]){_INDEX}(?![\w^])")


def write_out_vectors(text: str) -> str:
    vectors = {name: components.split(",") for name, components in _LISTED.findall(text)}
    if not vectors:
        return text

    def product(match: re.Match[str]) -> str:
        left, right = (vectors.get(match.groups()[side], []) for side in (0, -1))
        if not left or len(left) != len(right):
            return match[0]
        return "(" + " + ".join(f"({a})*({b})" for a, b in zip(left, right, strict=True)) + ")"

    written = _DOT_PRODUCT.sub(product, _SQUARED_NORM.sub(product, text))
    return text if written == text else _LISTED.sub("", written)
