"""What can be told from the text of a student's code, without running it."""

import ast
import dis
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from types import CodeType

from autograder.intake.outline import PLACEHOLDER, reached, variables_among
from autograder.sandbox.salvage import MAX_PARSED_BYTES, is_main_guard, names_set_by, parsed

_SOLVERS = r"\b(minimize\w*|fmin\w*|fsolve|newton|brentq|least_squares|curve_fit)\("
_SETTLES = (
    re.compile(rf"\b(while|break)\b|\n {{8,}}return|\nif .*:\n +return|{_SOLVERS}"),
    re.compile(rf"(?i)tol|\beps|thresh|converg|precision|close\(|\de-\d|0\.0\d|{_SOLVERS}"),
)
_GUARDS = re.compile(r"(?i)\beps|\de-\d|\b0\.000|\b10 \*\* \(?-")
_IN_SINGLE = re.compile(r"float32|\.float\(\)|FloatTensor")
_DECOMPOSES = re.compile(r"\b(eig\w*|\w*svds?|qr|\w*PCA|\w*SVD|pca_lowrank|null_space)\(")
# What draws random numbers, or is a model that does.
_DRAWS = re.compile(
    r"(?i:rand(om|n|int|perm)?\b|random_|rng|sample\(|shuffle|permutation|choices?\(|\.rvs\()"
    r"|test_split\(|\bnn\.|KMeans|Forest|Tree[CR]|Boost|Bagging|MLP|SGD|TSNE|Mixture"
)
_DRAWS_ITSELF = re.compile(
    r"\b(?:rand(?:om|n|int|perm|range)?(?:_like|_sample)?|permut\w+|shuffle|choices?|sample|rvs"
    r"|integers|uniform_?|\w*normal_?|gauss|bernoulli_?|\w+nomial|poisson|dropout\w*"
    r"|\w*uniform_|orthogonal_|(?:train_test|random)_split|\w*ShuffleSplit|resample|default_rng"
    r"|nn\.(?:Lazy|Linear|Conv|Embedding|RNN|LSTM|GRU|Multihead|Transformer)\w*)\("
    r"|\brandom import .* as "
)
# A word for rebinding, an attribute that is set, or what may be a container that functions share.
_REACHES_OUT = re.compile(
    rb"\b(global|nonlocal|setattr|delattr|vars|globals|exec|eval|__dict__|modules|patch|ctypes)\b"
    rb"|(?<!self)\.[a-zA-Z_]\w{0,60} {0,9}(,[\w., ]{0,60})?[-+*/@]?=(?!=)"
    rb"|^\w{1,60} {0,9}(:[^=\n]{0,99})?= {0,9}[^-\d.\"' ]",
    re.MULTILINE,
)


def is_harmless(source: bytes) -> bool:
    """Whether it shows no way for one function to change what another does.

    Code that hides one only loses its own second try.
    """
    return len(source) <= MAX_PARSED_BYTES and not _REACHES_OUT.search(source)


def reaches_out(name: str, source: bytes) -> bool:
    """Whether that function's own statements could change what another does."""
    body = "".join(f" {statement}\n" for statement in _definitions(source, name) or ())
    return not is_harmless(body.encode())


def why_near(code: str) -> str:
    """What in this code may put a right result a little off the reference's."""
    if all(pattern.search(code) for pattern in _SETTLES):
        return "It may only stop at another step than the reference does."
    if _IN_SINGLE.search(code):
        return "It may only work in single precision."
    return "It may only guard against a 0 with a small constant." * bool(_GUARDS.search(code))


def why_flipped(code: str) -> str:
    return "It may only give a direction its other sign." * bool(_DECOMPOSES.search(code))


def draws(code: str) -> bool:
    """Whether it draws random numbers itself, or makes a layer, whose weights are drawn."""
    return bool(_DRAWS_ITSELF.search(code))


def code_behind(names: Iterable[str], sources: Iterable[bytes], but: Collection[str] = ()) -> str:
    """The text of these names, and of any that they lead to. If that is unclear, all of it.

    It leaves out the functions and methods that are named in `but`.
    """
    sources = list(sources)
    lines, waiting = [], set(names)
    unread: dict[str, list[tuple[ast.AST, set[str]]]] = defaultdict(list)
    try:
        for source in sources:
            if (tree := parsed(source)) is None:
                lines.append(source[:MAX_PARSED_BYTES].decode(errors="replace"))
            for name, part, own in _parts(tree.body if tree else [], but):
                unread[name].append((part, own))
        while waiting:
            parts, waiting = [e for name in sorted(waiting) for e in unread.pop(name, ())], set()
            for part, own in parts:
                lines.append(new := ast.unparse(part))
                waiting |= set(re.findall(r"\w+", new)) - own | set(re.findall(r"\.(\w+)", new))
    except (RecursionError, ValueError):
        return b"".join(each[:MAX_PARSED_BYTES] for each in sources).decode(errors="replace")
    return "".join(f"\n{each}" for each in lines)


def _parts(
    statements: list[ast.stmt], but: Collection[str], owner: str = ""
) -> Iterator[tuple[str, ast.AST, set[str]]]:
    """What the use of each name may run, and the local variables of that.

    A method that is called unnamed goes with its class.
    """
    for each in statements:
        if isinstance(each, ast.FunctionDef) and each.name in but:
            continue
        if isinstance(each, ast.ClassDef):
            yield from ((each.name, base, set()) for base in each.bases)
            yield from _parts(each.body, but, each.name)
        elif isinstance(each, ast.FunctionDef):
            name = owner if owner and re.fullmatch(r"__\w+__|forward", each.name) else each.name
            own = _locals_of(each)
            yield name, each.args, own - set(re.findall(r"= ?(\w+)", ast.unparse(each.args)))
            yield from ((name, part, own) for part in each.body if not _is_docstring(part))
        else:
            yield from ((name, each, set()) for name in set(names_set_by(each)))


def _locals_of(function: ast.FunctionDef) -> set[str]:
    nodes = list(ast.walk(function))
    shared = {name for each in nodes if isinstance(each, ast.Global) for name in each.names}
    return variables_among(nodes) - shared


def rests_on_chance(name: str, source: bytes, template: bytes, right: Iterable[str]) -> bool:
    """Whether a variable rests on random numbers that its student drew, or may have moved on.

    The names in `right` are known to be sound, however they were made.
    """
    if not _DRAWS.search(source[:MAX_PARSED_BYTES].decode(errors="replace")):
        return False
    try:
        by_name, given = _by_name(source), set(_random_in(_by_name(template)))
        sound = set(right) - {name}

        def used_by(each: str) -> set[str]:
            return {used for s in by_name[each] for used in names_used_by(s)[0]} - sound

        needed = {each: by_name[each] for each in reached([name], used_by)}
        # What the template draws is the same for all, if nothing else uses the same generator.
        is_moved = not given.issuperset(_random_in(by_name))
        return any(
            each not in given or (is_moved and "random_state" not in each)
            for each in _random_in(needed)
        )
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return True


def _random_in(by_name: dict[str, list[ast.stmt]]) -> Iterator[str]:
    """A module is not random for having been seeded, as by `np.random.seed(0)`."""
    for statements in by_name.values():
        if not any(isinstance(each, (ast.Import, ast.ImportFrom)) for each in statements):
            yield from filter(_DRAWS.search, map(ast.unparse, statements))


def is_blank(name: str, source: bytes, template: bytes, helpers: Iterable[bytes]) -> bool:
    """Whether the function, method or variable is absent, empty, or as the template has it."""
    word = re.compile(rb"\b%b\b" % re.escape(name.rpartition(".")[2].encode()))
    own = _definitions(source, name)
    if not own:
        # It may come from another module, by an import of its name or of every name.
        imports = (line for each in helpers for line in each[:MAX_PARSED_BYTES].splitlines())
        lines = [line for line in imports if word.search(line)]
        return own is not None and not any(re.search(rb"def |class |import |=", e) for e in lines)
    # A variable that the template itself computes is as right as the code that it calls.
    sides = (each.partition(" = ") for each in own)
    is_computed = any(name in re.findall(r"\w+", left) and "(" in right for left, _, right in sides)
    is_untouched = own == _definitions(template, name) and not is_computed
    return is_untouched or all(map(PLACEHOLDER.fullmatch, own))


def is_under_main(name: str, source: bytes) -> bool:
    """Whether the part that runs only as a script sets the name, or is there at all for no name."""
    tree = parsed(source)
    mains = filter(is_main_guard, tree.body if tree else ())
    return any(not name or name in names_set_by(each) for each in mains)


def is_overwritten(name: str, source: bytes) -> bool:
    """Whether a function's name is later given to a value, as in `accuracy = accuracy(y, z)`."""
    tree = parsed(source)
    setting = (each for each in (tree.body if tree else ()) if name in names_set_by(each))
    are_code = [isinstance(each, (ast.FunctionDef, ast.ClassDef)) for each in setting]
    return any(are_code) and not are_code[-1]


def may_differ_with(name: str, sources: Iterable[bytes], theirs: bytes, ours: bytes) -> bool:
    """Whether a name of `sources` rests on anything in which two versions of a module differ."""
    try:
        own, given, *rest = (_by_name(each) for each in (theirs, ours, *sources))
        changed = {
            e for e in {*own, *given} if [*map(ast.dump, own[e])] != [*map(ast.dump, given[e])]
        }

        def used_by(each: str) -> set[str]:
            statements = (s for module in (own, *rest) for s in module[each])
            return {used for s in statements for names in names_used_by(s) for used in names}

        return not changed.isdisjoint(reached([name], used_by) | {"*"})
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return True


def _by_name(source: bytes) -> dict[str, list[ast.stmt]]:
    """The statements that set each name. Under `*`, those that may change anything."""
    if (tree := parsed(source)) is None:
        raise ValueError("faulty, or too long to compare")
    found = defaultdict(list)
    for each in tree.body:
        if not (_is_docstring(each) or is_main_guard(each)):
            names = names_set_by(each)
            for name in names + ["*"] * (isinstance(each, ast.Expr) or not names):
                found[name].append(each)
    return found


def names_used_by(statement: ast.stmt) -> tuple[set[str], set[str]]:
    """The globals, and the attributes. A function's own variables are neither."""
    nodes = list(ast.walk(statement))
    plain = {each.id for each in nodes if isinstance(each, ast.Name)}
    attributes = {each.attr for each in nodes if isinstance(each, ast.Attribute)}
    waiting, used = [compile(ast.Module([statement], []), "", "exec", dont_inherit=True)], set()
    while waiting:
        code = waiting.pop()
        waiting += (each for each in code.co_consts if isinstance(each, CodeType))
        names = plain.intersection(code.co_names)
        if names & attributes:  # As in `self.size = size`. Only then is this slow look needed.
            steps = dis.get_instructions(code)
            names &= {each.argval for each in steps if each.opname.endswith(("GLOBAL", "_NAME"))}
        used |= names
    return used, attributes


@lru_cache(maxsize=32)  # The template is asked about for every student.
def _definitions(source: bytes, name: str) -> list[str] | None:
    """The statements that make it, without comments. None if the file is not sound."""
    if (tree := parsed(source)) is None:
        return None
    statements = tree.body
    for part in name.split("."):
        setting = [each for each in statements if part in names_set_by(each)]
        statements = [inner for each in setting for inner in _body(each)]
    try:
        return [ast.unparse(each) for each in statements if not _is_docstring(each)] or [
            "pass"
        ] * bool(setting)
    except (RecursionError, ValueError):
        return None


def _body(statement: ast.stmt) -> list[ast.stmt]:
    return statement.body if isinstance(statement, (ast.FunctionDef, ast.ClassDef)) else [statement]


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(getattr(statement.value, "value", 0), str)
