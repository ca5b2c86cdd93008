"""Writing a file for each piece."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from rameau.api import NothingUsableError
from rameau.cli.messages import say, short
from rameau.cli.output import Destination, emit, real_paths
from rameau.inputs.music import Music
from rameau.inputs.naming import file_name
from rameau.inputs.selection import Input
from rameau.inputs.workers import Workers
from rameau.problems import RameauError, UsageError, counted, warn


def write_each(
    inputs: Sequence[Input],
    texts_of: Callable[[Music], dict[str, str]],
    destination: Destination,
    workers: Workers,
) -> None:
    """`texts_of` gives them by the name of the piece. With no folder there must be only one."""
    folder, path, suffix = destination.folder, destination.path, destination.writer.item.suffixes[0]
    several = UsageError("there are several pieces", hint="give -o FOLDER, for a file each")
    if not folder and sum(item.named for item in inputs) > 1:
        raise several
    scores = (file for item in inputs if item.named for file in (item.path, *item.includes))
    protected = real_paths(scores)
    results = workers.each(inputs, texts_of)
    texts = (pair for found in results for pair in found.items())
    if not folder:
        first, second = next(texts, None), next(texts, None)
        if second:
            raise several
        texts = (pair for pair in [first] if pair)
    written: set[str] = set()
    for piece, text in texts:
        target = folder / (file_name(piece) + suffix) if folder else path
        try:
            if str(target).lower() in written:
                message = f"another piece has been written to {target}"
                raise RameauError(message, hint="rename one of the scores")
            emit(text, target, protected)
            written.add(str(target).lower())
        except RameauError as error:
            warn(replace(error.problem, piece=piece))
    if not written:
        raise NothingUsableError
    if path:
        say(f"{counted(len(written), 'piece')} written to {short(path)}")
