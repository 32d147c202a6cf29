"""Lets the reference stand in for a method of a PyTorch module, which needs the module's layers.

A layer crosses as the names of its classes and its plain attributes. It is made again from
PyTorch's class of that name, or from the reference's.
"""

import sys
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any

LAYERS = "_modules"  # The attribute in which PyTorch keeps them.


def is_module(value: Any) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].nn.Module)


def take_layers_apart(module: Any, plain: Callable[[Any], dict[str, Any]]) -> dict[str, Any]:
    """`plain` gives those of an object's attributes that can cross."""
    return {
        name: [type(layer).__name__, plain(layer), take_layers_apart(layer, plain)]
        for name, layer in vars(module).get(LAYERS, {}).items()
        if layer is not None
    }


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
