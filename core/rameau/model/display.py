"""How values show themselves in a notebook. The drawing is done by a plugin."""

import os
from abc import ABC, abstractmethod

from rameau.base.lazy import lazy

_preview = lazy("rameau.api.showing:preview")  # The model cannot import the registry.


class Previewed:
    """A value that shows itself in notation."""

    __slots__ = ()

    def _repr_html_(self) -> str | None:
        html: str | None = _preview(self)
        return html


class Engraving(ABC):
    """What `rameau.show` returns. It shows itself in a notebook, and can be saved."""

    @abstractmethod
    def save(self, path: str | os.PathLike[str], force: bool = False) -> None:
        """Write it to `x.html` or `x.svg`.

        An earlier result is replaced, and another file only with `force`. A score never is.
        """

    @abstractmethod
    def _repr_html_(self) -> str: ...
