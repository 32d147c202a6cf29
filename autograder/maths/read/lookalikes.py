"""Text that reads as one formula, though it may have been pasted or coded as another.

Such an answer earns its marks if it is right as it reads. If it is not, staff decide.
"""

import re

_LOST = "The answer may have lost its raised or lowered characters."
_OTHER = "The answer has a notation that means different things in different languages."
_LOOKALIKES = [
    (re.compile(pattern), caveat)
    for pattern, caveat in [
        (r"(?<![A-Za-z\d.\\])e ?(?:-(?! )|\()", _LOST),  # λe-λx
        (r"\)-1 ?[^\W\d]|(?:sin|cos|tanh?)-1", _LOST),  # (X'X)-1X'y
        (r"[×x*·] ?10 ?-\d|\.\d+\.10\^|\^\d\^", _LOST),  # 2.5×10-3
        (r"log (?:2|10) +\(|log2\d", _LOST),  # log 2 (3)
        (r"_[tk][-+]1\b", _LOST),  # r_t+1
        (r" -- ", "The two dashes may be one minus sign."),
        (r"^100 ?- ?[\d.]+%", "The % may be meant for the whole difference."),
        (r"(?i)log[(\[](?:2|10),", _OTHER),  # The base comes first in Julia.
        (r"\[:, ?None\]|\] ?\* ?\[|\b[A-Z] ?: ?[A-Z]\b", _OTHER),
        (r"_\{(?:\+\w|\w\+|:,\w|\w,:)\}", _OTHER),  # To a statistician, r_{+k} is a sum.
        (
            r"^\([1-9]\) (?:\w+ ?=|[\[▦])|  \(\d\)$",
            "The number in brackets may only number the equation.",
        ),
        (r"^,\d|^0\(", "The first character may be mistyped."),
    ]
]


def caveat_on(text: str) -> str:
    return next((caveat for pattern, caveat in _LOOKALIKES if pattern.search(text)), "")
