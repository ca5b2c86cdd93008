"""Helpers for the analyzers that use NumPy."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from rameau import RameauError, lazy

Array = NDArray[Any]

_controller = cache(ThreadpoolController)


@contextmanager
def one_thread() -> Iterator[None]:
    """Limit BLAS to one thread: on small matrices more are no faster, and change the rounding."""
    with _controller().limit(limits=1, user_api="blas"):
        yield


@one_thread()
def call_with_torch(name: str, *arguments: object) -> Any:
    """Call the training function named `"module:function"`, or raise if PyTorch is missing."""
    if not find_spec("torch"):
        hint = 'in a clone of Rameau, run pip install ".[train]"; the CPU build is enough'
        raise RameauError("training the default analyzer needs PyTorch", hint=hint)
    return lazy(name)(*arguments)


def stack_networks(networks: Sequence[Mapping[str, Array]]) -> dict[str, Array]:
    """Return the weights of an ensemble as a model stores them, stacked along the first axis."""
    return {name: np.array([n[name] for n in networks], np.float16) for name in networks[0]}


def unstack_networks(arrays: Mapping[str, Array]) -> list[dict[str, Array]]:
    """Return the weights of each network in a model's arrays."""
    weights = {name: array for name, array in arrays.items() if name != "vocabulary"}
    return [dict(zip(weights, row, strict=True)) for row in zip(*weights.values(), strict=True)]


def layer_norm(x: Array) -> Array:
    """Return `x` with a mean of 0 and a variance of 1 along its last axis."""
    mean = np.full((x.shape[-1], 1), 1 / x.shape[-1], np.float32)
    centred: Array = x - x @ mean
    centred *= 1 / np.sqrt(np.square(centred) @ mean + 1e-5)
    return centred
