"""Functions that are imported when they are called, so that hooks stay cheap."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from rameau import RameauError


def imported(package: str, module: str, function: str) -> Callable[..., Any]:
    return partial(_imported, f"{package}.{module}", function)


def _imported(module: str, function: str, *arguments: object) -> Any:
    return getattr(import_module(module), function)(*arguments)


def deferred(package: str, module: str, function: str, *leading: object) -> Callable[..., Any]:
    """Likewise for one that computes with NumPy."""
    return partial(_call, f"{package}.{module}", function, *leading)


def with_torch(package: str, module: str, function: str) -> Callable[..., Any]:
    """Likewise for one that trains a network."""
    return partial(_call_with_torch, f"{package}.{module}", function)


def _call_with_torch(module: str, function: str, *arguments: object) -> Any:
    if not find_spec("torch"):
        hint = 'in a clone of Rameau, run pip install ".[train]"; the CPU build is enough'
        raise RameauError("training the default analyzer needs PyTorch", hint=hint)
    return _call(module, function, *arguments)


def _call(module: str, function: str, *arguments: object) -> Any:
    from rameau_plugins.arrays import one_thread

    with one_thread():
        return _imported(module, function, *arguments)
