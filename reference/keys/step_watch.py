"""Finds work on all d columns that only some steps do, and that an average would therefore hide.

This runs in the student's process. A trace shows which lines the steps run, and what their names
hold. The clock has judged the code that every step runs. Any other code among the steps, whether it
ran or not, must read nothing as large as d.
"""

import ast
import builtins
import inspect
import os
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from importlib.util import decode_source
from numbers import Integral
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

Scope = dict[str, Any]

_FUNCTIONS = (ast.FunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_LOOPS = (ast.For, ast.While, *_COMPREHENSIONS)
_MAX_DEPTH = 3


def rare_work(function: Callable[..., Any], *args: Any) -> str | None:
    """The first such line, or "" if there is none. None if no loop over the steps shows.

    d must be far more than the number of steps, so that a count or a size tells which it follows.
    """
    trace = _Trace(len(args[2]), len(args[4]))
    sys.settrace(trace.on_call)
    try:
        function(*args)
    finally:
        sys.settrace(None)
    parts = list(trace.step_code())
    for part in parts:
        if node := next(part.suspects(), None):
            return f"{Path(part.file).name}, line {node.lineno}"
    return "" if parts else None


class _Trace:
    def __init__(self, d: int, steps: int) -> None:
        self.d, self.steps = d, steps
        self.home = os.getcwd() + os.sep
        self.lines: Counter[tuple[str, int]] = Counter()
        self.calls: Counter[CodeType] = Counter()
        # For each function: its names as it last left them, and the lines that led to it.
        self.scopes: dict[CodeType, Scope] = {}
        self.callers: dict[CodeType, Counter[tuple[str, int]]] = defaultdict(Counter)

    def on_call(self, frame: FrameType, *_: object) -> Any:
        code = frame.f_code
        if not code.co_filename.startswith(self.home):
            return None
        self.calls[code] += frame.f_trace is None  # A generator that goes on is no new call.
        caller = frame.f_back
        while caller and caller.f_code is not rare_work.__code__:
            self.callers[code][caller.f_code.co_filename, caller.f_lineno] += 1
            caller = caller.f_back
        return self.on_event

    def on_event(self, frame: FrameType, event: str, _: object) -> Any:
        if event == "line":
            self.lines[frame.f_code.co_filename, frame.f_lineno] += 1
        elif event == "return":
            self.scopes[frame.f_code] = dict(frame.f_locals, __globals__=frame.f_globals)
        return self.on_event

    def is_per_step(self, count: int) -> bool:
        return self.steps - 1 <= count < self.d // 2

    def is_step(self, code: CodeType) -> bool:
        return self.calls[code] >= self.steps - 1

    def step_code(self) -> Iterator["_StepCode"]:
        """The functions that each step calls, and the outermost loops around any step's work."""
        busy = {place for place, count in self.lines.items() if self.is_per_step(count)}
        for code, callers in self.callers.items():
            if any((code.co_filename, line) in busy for *_, line in code.co_lines()):
                # Set-up may call a function of the steps too, but not once for each step.
                least = self.steps - 1 if self.is_step(code) else 1
                busy.update(place for place, count in callers.items() if count >= least)
        for file in sorted({code.co_filename for code in self.scopes}):
            scopes = {
                code: scope for code, scope in self.scopes.items() if code.co_filename == file
            }
            lines = {line for place, line in busy if place == file}
            tree = ast.parse(decode_source(Path(file).read_bytes()))
            for function in (each for each in ast.walk(tree) if isinstance(each, _FUNCTIONS)):
                for code in filter(partial(_is_code_of, function), scopes):
                    for top in [function] if self.is_step(code) else _loops_around(function, lines):
                        yield _StepCode(self, file, top, scopes[code])


class _StepCode:
    """A loop over the steps, or a function that each step calls."""

    def __init__(self, trace: _Trace, file: str, top: ast.AST, scope: Scope) -> None:
        self.trace, self.file, self.top = trace, file, top
        # A name that only unrun code would set is 0. That code is searched for where it came from.
        self.scope = defaultdict(int, vars(builtins) | scope["__globals__"] | scope)
        self.counters = _names_set_in(top.target) if isinstance(top, ast.For) else set()

    def suspects(self) -> Iterator[ast.expr]:
        match self.top:
            case ast.For(body=body) | ast.FunctionDef(body=body):
                parts: list[Any] = body
            case ast.While(test=test, body=body):
                parts = [test, *body]
            case _:
                parts = [self.top]
        for part in parts:
            yield from self._search(part, self.top, True)

    def _search(self, node: ast.AST, parent: ast.AST, is_timed: bool) -> Iterator[ast.expr]:
        """`is_timed` says that every step runs the node."""
        if isinstance(node, ast.stmt):
            runs = self.trace.lines[self.file, node.lineno]
            is_timed = is_timed and self.trace.is_per_step(runs) and not _hides_a_branch(node)
        if isinstance(node, ast.Subscript) and _is_rarely_long(node.slice):
            yield from self._search(node.value, node, False)
        if not is_timed and _is_lookup(node):
            with suppress(Exception):  # Then its parts are looked at instead.
                if self._is_wide(self._value(node)) and not self._is_only_a_number(node, parent):
                    yield node  # type: ignore[misc]
                return
        for child in ast.iter_child_nodes(node):
            if not self._runs_once(child, node):
                yield from self._search(child, node, is_timed and _always_runs(child, node))

    def _value(self, node: ast.AST) -> Any:
        return eval(ast.unparse(node), {}, self.scope)

    def _is_wide(self, value: Any, depth: int = 0) -> bool:
        """Whether it has, or leads to, more entries than the steps could have gathered."""
        if isinstance(value, Integral):
            return int(value) >= self.trace.d - 1
        if inspect.ismodule(value) or isinstance(value, str) or depth > _MAX_DEPTH:
            return False
        if isinstance(shape := getattr(value, "shape", None), tuple):
            return any(size > 4 * self.trace.steps for size in shape)
        if hasattr(type(value), "__len__") and len(value) > 4 * self.trace.steps:
            return True
        return any(self._is_wide(each, depth + 1) for each in self._reached_from(value))

    def _reached_from(self, value: Any) -> list[Any]:
        if isinstance(value, (list, tuple, dict)):
            return list(value.values() if isinstance(value, dict) else value)
        if isinstance(value, partial):
            return [value.func, *value.args, *value.keywords.values()]
        if inspect.isfunction(value) and value.__code__.co_filename.startswith(self.trace.home):
            names = inspect.getclosurevars(value)
            return [*names.nonlocals.values(), *names.globals.values(), *(value.__defaults__ or ())]
        if inspect.isroutine(value):
            return [getattr(value, "__self__", None)]
        return [] if inspect.isclass(value) else list(getattr(value, "__dict__", {}).values())

    def _is_only_a_number(self, node: ast.AST, parent: ast.AST) -> bool:
        """As d is in `j < d` or `loss / d`, and is not in `range(d)` or `while k < d`."""
        is_divided = isinstance(getattr(parent, "op", None), (ast.Mod, ast.Div))
        is_bound = any(e.test is parent for e in ast.walk(self.top) if isinstance(e, ast.While))
        is_harmless = isinstance(parent, (ast.Compare, ast.FormattedValue)) and not is_bound
        return isinstance(self._value(node), Integral) and (is_divided or is_harmless)

    def _runs_once(self, node: ast.AST, parent: ast.AST) -> bool:
        """Or once in d steps. Either way it costs no more than set-up."""
        if isinstance(node, ast.Raise) or (isinstance(parent, ast.Assert) and node is parent.msg):
            return True
        if not (isinstance(parent, ast.If) and isinstance(self.top, _LOOPS)):
            return False
        if node in parent.body and self._is_seldom_true(parent.test):
            return True
        block = (
            parent.body if node in parent.body else parent.orelse if node in parent.orelse else []
        )
        leaves = (ast.Return, ast.Raise, *[ast.Break] * (parent in getattr(self.top, "body", ())))
        return bool(block) and isinstance(block[-1], leaves)

    def _is_seldom_true(self, test: ast.expr) -> bool:
        with suppress(Exception):
            match test:
                case ast.BoolOp(ast.And(), values):
                    return any(map(self._is_seldom_true, values))
                case ast.Name(name):  # Such as `verbose`.
                    return self._is_fixed(test) and not self.scope.get(name, True)
                case ast.Compare(ast.Name(name) as option, [ast.IsNot()], [ast.Constant(None)]):
                    return self._is_fixed(option) and self.scope.get(name, True) is None
                case ast.Compare(ast.Name(name), [ast.Eq()], [step]):
                    return name in self.counters and self._is_fixed(step)
                case ast.Compare(ast.Name(name), [ast.Is()], [ast.Constant(None)]):
                    sets = (e for e in ast.walk(self.top) if isinstance(e, ast.Assign))
                    is_reset = any(name in _names_set_in(e) and "None" in ast.dump(e) for e in sets)
                    return not is_reset and self.scope.get(name) is not None
                case ast.Compare(ast.BinOp(_, ast.Mod(), period), [ast.Eq()]) if _is_lookup(period):
                    return bool(self._value(period) == self.trace.d)
        return False

    def _is_fixed(self, node: ast.expr) -> bool:
        """Whether it has the same value in every step."""
        parts = list(ast.walk(node))
        names = {each.id for each in parts if isinstance(each, ast.Name)}
        has_state = any(isinstance(each, (ast.Attribute, ast.Subscript)) for each in parts)
        calls = {ast.unparse(each.func) for each in parts if isinstance(each, ast.Call)}
        return not has_state and calls <= {"len"} and names.isdisjoint(_names_set_in(self.top))


def _is_code_of(function: ast.FunctionDef | ast.Lambda, code: CodeType) -> bool:
    first = min(each.lineno for each in [function, *getattr(function, "decorator_list", ())])
    return (code.co_name, code.co_firstlineno) == (getattr(function, "name", "<lambda>"), first)


def _loops_around(node: ast.AST, lines: set[int]) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, _LOOPS):
            if lines.intersection(range(child.lineno, (child.end_lineno or 0) + 1)):
                yield child
        elif not isinstance(child, _FUNCTIONS):
            yield from _loops_around(child, lines)


def _always_runs(node: ast.AST, parent: ast.AST) -> bool:
    match parent:
        case ast.If(test=first) | ast.IfExp(test=first) | ast.BoolOp(values=[first, *_]):
            return node is first
        case ast.For(body=body) | ast.While(body=body):
            return node not in body or body[0].lineno > parent.lineno  # Else it shares a count.
    is_filtered = any(each.ifs for each in getattr(parent, "generators", ()))
    return not (is_filtered or isinstance(parent, ast.Lambda))


def _hides_a_branch(statement: ast.stmt) -> bool:
    """With no `if`, a step can still choose what to call."""
    parts = [
        e
        for each in ast.iter_child_nodes(statement)
        if isinstance(each, ast.expr)
        for e in ast.walk(each)
    ]
    return any(
        isinstance(each, ast.Call) and isinstance(each.func, (ast.Subscript, ast.IfExp, ast.Call))
        for each in parts
    )


def _is_rarely_long(index: ast.expr) -> bool:
    """As is the slice in `w[: d * (t % 1000 == 0)]`."""
    bounds = (e for each in ast.walk(index) if isinstance(each, ast.Slice) for e in ast.walk(each))
    return any(isinstance(each, (ast.Mod, ast.Compare, ast.IfExp)) for each in bounds)


def _is_lookup(node: ast.AST) -> bool:
    """Such as `w`, `self.X[:, j]` or `len(w)`, which can be evaluated again at no risk."""
    match node:
        case ast.Name():
            return True
        case ast.Attribute(value=inner) | ast.Call(ast.Name("len"), [inner]):
            return _is_lookup(inner)
        case ast.Subscript(value=inner, slice=index):
            return _is_lookup(inner) and not any(isinstance(e, ast.Call) for e in ast.walk(index))
    return False


def _names_set_in(node: ast.AST) -> set[str]:
    return {
        e.id for e in ast.walk(node) if isinstance(e, ast.Name) and isinstance(e.ctx, ast.Store)
    }
