"""Bring the weights of an earlier release to today's shapes, without changing what they predict."""

from collections.abc import Mapping

import numpy as np

from rameau_plugins.arrays import Array
from rameau_plugins.neural.features import PLANES, SCALARS

_FIRST_CONFIDENT = 0.83  # The first models ran all their networks unless the first was this sure.


def migrated(arrays: Mapping[str, Array]) -> dict[str, Array]:
    """Return a model's arrays with weights of zero for the inputs added since it was made.

    New planes and scalars must therefore always follow the old ones.
    """
    planes = arrays["planes.weight"]
    by_pitch_class = planes.reshape(*planes.shape[:2], 12, -1)
    inputs = arrays["note_out.bias"].shape[-1] + PLANES
    return {
        "confident": np.array([_FIRST_CONFIDENT, *[np.inf] * (len(planes) - 1)]),
        **arrays,
        "planes.weight": _padded(by_pitch_class, inputs).reshape(*planes.shape[:2], -1),
        "scalars.weight": _padded(arrays["scalars.weight"], SCALARS),
    }


def _padded(weights: Array, inputs: int) -> Array:
    zeros = np.zeros((*weights.shape[:-1], inputs - weights.shape[-1]), weights.dtype)
    return np.concatenate([weights, zeros], axis=-1)
