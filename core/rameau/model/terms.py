"""The names of layers, styles and sources. A question that the cache answers needs no more."""

from typing import Literal

Layer = Literal["lines", "harmony", "roles", "phrases", "tree"]
LAYER_TYPES: dict[Layer, str] = {
    "lines": "Lines",
    "harmony": "Analysis",
    "roles": "Roles",
    "phrases": "Phrases",
    "tree": "Tree",
}
"""A parameter that is annotated with the type of one of these names is given that layer."""

Style = Literal["tonal", "modal"]

SHEET = "sheet"
"""The source of an analysis that a person wrote."""
PARTLY_CHECKED = "partly checked"
"""The source of an analyzer's analysis that a person has corrected or checked in part."""
DECLARED = "file"
"""The source of a lone melody's keys, where its file declares them."""
DCML = "dcml"
"""The convention of the Digital and Cognitive Musicology Lab's tables and labels."""
