"""Text that reads as one formula, though it may have been pasted or coded as another.

Such an answer earns its marks if it is right as it reads. If it is not, staff decide.
"""

import re

_LOOKALIKES = {
    "The answer may have lost its raised or lowered characters.": [
        r"e(?<![A-Za-z\d.\\]e) ?(?:-(?! )|\()",  # λe-λx
        r"\)-1 ?[^\W\d]|(?:sin|cos|tanh?)-1",  # (X'X)-1X'y
        r"[×x*·] ?10 ?-\d|\d\.10\^|\^\d\^",  # 2.5×10-3
        r"log (?:2|10) +\(|log2\d",  # log 2 (3)
        r"[εδ]-\d ?\(",  # ε-2(d + 1)
        r"_[tk][-+]1\b",  # r_t+1
        r"\w\*[-+)]",  # w*
        r"(?:sin|cos|tanh?)2|\de-\d+[^\W\d]",  # tanh2(z), 2e-2nε
    ],
    "The answer has a notation that means different things to different people.": [
        r"(?i:log)[(\[](?:2|10),",  # The base comes first in Julia.
        r"\[:, ?None\]|\] ?\* ?\[|\[[A-Z] +[A-Z]\]",  # Broadcasting, rows and blocks.
        r"\b[A-Z] ?: ?[A-Z]\b",  # An inner product of matrices.
        r"_\{(?:\+\w|\w\+|:,\w|\w,:)\}",  # To a statistician, r_{+k} is a sum.
        r"\[[^][,]*/[^][,]*\] ?\+ ?1(?![\d/])",  # A floor.
        r"^Exp\([^\W\d]\)$",  # A distribution.
        r"[^\W\d] ?· ?1\b",  # The vector of ones.
        r"[\w)]\.I\b|\):\d|_\(\w\)",  # An inverse, a quotient, a rank.
        r"\(±[^()]*, ?±|[\w)\]}] ?\+-|\(\+\d",  # Signs that may be apart, ±, and a further term.
        r"[<>≤≥] ?1 +\(|\d/\de\d",  # A remark and no indicator; half a million.
        r"\d,\d+ and |^[^%]*\d and [^%]*%\W*$",  # Decimal commas; one sign for two percentages.
        r"⟦[^⟧&\\]*\n[^⟧&\\]*⟧",  # A gap or a new line may part two entries.
        r"^\(?1\) .*\b2\) |\d/\d+ (?::|over) \d",  # A numbered list; a ratio of fractions.
        r"\d +/ +\d+ +/ +\d+ +/ +\d",  # Two fractions with ÷ between them.
        r"\w ?=\+ ",  # For +=.
        r"^100 ?- ?[\d.]+%",
        r"^,\d|^0\(",
        r"\b(?:np|torch)\.\w+\(\w+ ?\^ ?[a-z]",  # Exclusive or.
        r"\([^()]*\w(?: over |\n *)\w[^()]*\)|(?<![\w)])\([nN],? [a-z]\) ?[\w(]",  # n choose k.
        r"\bwith \w+ (?:channels|feature maps)",  # They come first in PyTorch.
        r"\^\{\(\d\)\} ?\(",  # An order of derivative.
        r"^[^%]*\d, [^%]*%\W*$",  # One sign for a list of percentages.
    ],
    "The dash may be no minus sign.": [
        r" -- |[A-Za-z]{3} ?(?:[:.]-|- )|^⁃ ?▦|^•[^•]*$|\n[-⁃]| - [\d.]+%"
    ],
    "The bracket may only number the equation, or define a name.": [
        r"^\([2-9]\) +(?:[\d\[▦]|\w+ ?=)|^\([a-h]\) +\(?\w\w",
        r"  \(\d\)$| \(\w+ ?=[^()]*\)$",
    ],
}
_PATTERNS = {caveat: re.compile("|".join(each)) for caveat, each in _LOOKALIKES.items()}


# The working may sort a sample, or say in which order a vector has its parts.
_ORDERED = re.compile(r"[≤<≥>] ?… ?[≤<≥>]|(?i:\bsort)|= ?[(\[]\w(?:_\w)?(?<!\d), ?[^\W\d]")


def caveat_on(*texts: str, working: str = "") -> str:
    """The texts are one answer, as it was typed and as it was prepared for reading."""
    if working and _ORDERED.search(working):
        return "The working may put the answer's symbols in an order of its own."
    found = (caveat for text in {*texts} for caveat, sign in _PATTERNS.items() if sign.search(text))
    return min(found, default="")
