"""Lets the reference stand in for a method of a PyTorch module, which needs the module's layers.

A layer crosses as the names of its classes and its plain attributes. It is made again from
PyTorch's class of that name, or from the reference's.
"""

import inspect
import sys
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from types import ModuleType
from typing import Any

LAYERS = "_modules"  # The attribute in which PyTorch keeps them.


def is_module(value: Any) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].nn.Module)


def on_backward(tell: Callable[[], None]) -> None:
    """Every way of taking a gradient starts with this function of PyTorch's."""
    autograd: Any = sys.modules["torch"].autograd
    if (start := getattr(autograd, "_make_grads", None)) is None:
        tell()
        return
    start = inspect.unwrap(start)

    @wraps(start)
    def telling(*args: Any, **kwargs: Any) -> Any:
        tell()
        return start(*args, **kwargs)

    autograd._make_grads = telling


def take_layers_apart(module: Any, plain: Callable[[Any], dict[str, Any]]) -> dict[str, Any]:
    """`plain` gives those of an object's attributes that can cross."""
    return {
        name: [type(layer).__name__, plain(layer), take_layers_apart(layer, plain)]
        for name, layer in vars(module).get(LAYERS, {}).items()
        if layer is not None
    }


def state_of(module: Any) -> dict[str, Any]:
    """The weights, gradients, buffers and settings of all its layers."""
    return take_layers_apart(
        module, lambda layer: {key: value for key, value in vars(layer).items() if key != LAYERS}
    )


def build_layers(parts: dict[str, Any], solution: ModuleType) -> dict[str, Any]:
    """The parts are untrusted, so no code but that of these classes may come of them."""
    nn = import_module("torch.nn")
    layers: dict[str, Any] = {}
    for name, (class_name, attributes, inner) in parts.items():
        kind = vars(solution).get(class_name) or vars(nn).get(class_name)
        if not (isinstance(kind, type) and issubclass(kind, nn.Module)):
            raise ValueError(f"the reference has no layer {class_name}")
        layers[name] = object.__new__(kind)
        vars(layers[name]).update(attributes, **{LAYERS: build_layers(inner, solution)})
    return layers
