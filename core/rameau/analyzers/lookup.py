"""Finding a command's pieces by name, to show a result in them."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from rameau.base.problems import RameauError, collecting
from rameau.cache.digests import MANY_FILES, stamp, touched_since
from rameau.inputs.input import Input

if TYPE_CHECKING:
    from rameau.analyzers.comparing import Comparison
    from rameau.inputs.loading import LoadedScore
    from rameau.model.report import AnalysedPiece


class PieceLookup:
    """The pieces of a command by name, read again when a result is to be shown in them."""

    def __init__(self, inputs: Sequence[Input], comparison: Callable[[], Comparison]) -> None:
        """`comparison` returns which analyses to show. Most results never call it."""
        self._given, self._comparison = inputs, comparison
        self._last: LoadedScore | None = None
        self._asked = time.time_ns()
        few = inputs if len(inputs) < MANY_FILES else ()  # Of many, the files' times must do.
        self._stamps = {item.name: stamp(item.file_names) for item in few}

    @cached_property
    def _inputs(self) -> dict[str, Input]:
        return {item.name: item for item in self._given}

    def _has_changed(self, item: Input) -> bool:
        now, then = stamp(item.file_names), self._stamps.get(item.name)
        return touched_since(self._asked, now) if then is None else now != then

    def __call__(self, name: str) -> AnalysedPiece:
        from rameau.inputs.loading import LoadedScore

        input_name = name if name in self._inputs else name.rpartition("#")[0]
        if input_name in self._inputs:
            if not self._last or self._last.input.name != input_name:
                if self._has_changed(self._inputs[input_name]):
                    message = f"a file of {name} has changed since the question was asked"
                    raise RameauError(message, hint="ask it again")
                self._last = LoadedScore(self._inputs[input_name])
            with collecting():  # Their flaws have been reported with the result.
                for piece in self._last.pieces:
                    if piece.name == name:
                        return replace(self._comparison(), drawn=True).analysed(self._last, piece)
        message = f'no piece of these scores is called "{name}"'
        raise RameauError(message, hint="check the column piece")
