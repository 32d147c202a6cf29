"""The checks of answers that choose among options."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from autograder.maths.forms.choices import Chosen, listed_names
from autograder.maths.forms.selection import Selected
from autograder.reading import Doubt
from autograder.verdict import Verdict

_LOOSE = "The answer's words may mean more than was read."


def same_choices(chosen: Sequence[str], key: Mapping[str, str]) -> Verdict:
    """An equal share for each item. `key` maps the items to their right options.

    A key that has other names for the items must keep their order.
    """
    if isinstance(chosen, Chosen) and {*chosen.items} == {*key}:
        key = {item: key[item] for item in chosen.items}
    wrong = [item for item, option in zip(key, chosen, strict=True) if option != key[item]]
    feedback = f"The answer for {' and '.join(wrong)} is not right." if wrong else ""
    verdict = Verdict(1 - Fraction(len(wrong), len(key)), feedback)
    is_loose = wrong and isinstance(chosen, Chosen) and chosen.is_loose
    return Doubt(None, _LOOSE, likely=verdict) if is_loose else verdict


def same_selection(
    selected: Selected, key: str | Sequence[str], *, partial: bool = False
) -> Verdict:
    """Right if exactly the key's options are selected.

    With `partial`, each option that is rightly selected or left out earns an equal share.
    """
    if selected.options == ("yes", "no"):
        key = {"true": "yes", "false": "no"}.get(str(key).lower(), key)
    wanted = set([key] if isinstance(key, str) and key in selected.options else listed_names(key))
    if unknown := wanted - set(selected.options):
        raise ValueError(f"the key has {min(unknown)}, which is not an option")
    extra, missing = selected - wanted, wanted - selected
    if not extra and not missing:
        return Verdict.right()
    reasons = [f"{' and '.join(sorted(extra))} should not be selected."] * bool(extra)
    reasons += ["Something that should be selected is not."] * bool(missing)
    if len(selected.options) == 2 and extra and missing:
        reasons = ["This is not the right choice."]
    share = 1 - Fraction(len(extra) + len(missing), len(selected.options))
    verdict = Verdict(share if partial else Fraction(0), " ".join(reasons))
    return Doubt(None, _LOOSE, likely=verdict) if selected.is_loose else verdict


def in_equal_shares(*verdicts: Verdict) -> Verdict:
    """One verdict from those on an answer's parts. If staff must decide a part, they decide all."""
    feedback = " ".join(verdict.feedback for verdict in verdicts if verdict.feedback)
    credits = [verdict.credit for verdict in verdicts if verdict.credit is not None]
    if len(credits) < len(verdicts):
        return Verdict.undecided(feedback)
    return Verdict(sum(credits, Fraction(0)) / len(credits), feedback)
