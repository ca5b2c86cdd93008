"""What the analyzers that use NumPy share."""

from contextlib import AbstractContextManager
from functools import cache
from typing import Any

from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

Array = NDArray[Any]

_controller = cache(ThreadpoolController)


def one_thread() -> AbstractContextManager[object]:
    """These matrices are small: more threads only wait for each other, and change the rounding."""
    limit: AbstractContextManager[object] = _controller().limit(limits=1, user_api="blas")
    return limit
