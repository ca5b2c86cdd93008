"""From sheets to a model's arrays."""

from collections.abc import Mapping, Sequence
from typing import Any

from rameau import Analysis, Model
from rameau_plugins.arrays import Array


def trained(
    start: Model | None, sheets: Sequence[Analysis], options: Mapping[str, Any]
) -> dict[str, Array]:
    raise NotImplementedError
