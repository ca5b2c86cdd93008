"""Writing what is made of each piece: all in one file, or in a file each."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import TypeVar

from rameau.base.problems import NothingUsableError, UsageError, counted
from rameau.cli.messages import say, short
from rameau.cli.output import Destination
from rameau.cli.overwrite import real_paths
from rameau.inputs.input import Input
from rameau.inputs.loading import LoadedScore
from rameau.workers.dispatch import Workers

T = TypeVar("T")
Write = Callable[[Sequence[T]], str]
Maker = Callable[[LoadedScore], dict[str, T]]
"""Returns a score's results by the name of the piece."""


def write_pieces(
    inputs: Sequence[Input],
    make: Maker[T],
    write: Write[T],
    destination: Destination,
    workers: Workers,
) -> None:
    """Write what `make` gives for each piece, as the text that `write` turns it into."""
    # XML that was only found in a folder may be trees from an earlier run.
    scores = (item for item in inputs if item.named or item.path.suffix != ".xml")
    files = [file for item in scores for file in (item.path, *item.includes)]
    texts = partial(_texts, make, write, destination)
    if destination.folder:
        pairs = (pair for found in workers.each(inputs, texts) for pair in found.items())
        count = len(destination.write_each(pairs, files))
    else:
        protected = real_paths(files)
        if destination.path:
            destination.check(destination.path, protected)
        if destination.holds_several:
            results = [result for found in workers.each(inputs, make) for result in found.values()]
            count, text = len(results), destination.text(write, results) if results else ""
        else:
            count, text = _only_one(workers.each(inputs, texts))
        if count:
            destination.write(text, destination.path, protected)
    if not count:
        raise NothingUsableError
    if destination.path:
        say(f"{counted(count, 'piece')} written to {short(destination.path)}")


def _texts(
    make: Maker[T], write: Write[T], destination: Destination, score: LoadedScore
) -> dict[str, str]:
    return {piece: destination.text(write, [result]) for piece, result in make(score).items()}


def _only_one(by_score: Iterator[dict[str, str]]) -> tuple[int, str]:
    """Return how many texts there are, 0 or 1, and the text. Raise if there are several."""
    texts = list(islice((text for found in by_score for text in found.values()), 2))
    if len(texts) > 1:
        raise UsageError("there are several pieces", hint="give -o FOLDER, for a file each")
    return len(texts), "".join(texts)
