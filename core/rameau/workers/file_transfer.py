"""An input's files, sent to a machine that does not share the disk."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from rameau.base.limits import MAX_FILE_BYTES
from rameau.base.problems import Problem
from rameau.cache.entries import load_entries
from rameau.inputs.input import Input
from rameau.workers.attempts import Outcome

Files = dict[Path, bytes]


def for_sending(item: Input) -> Input:
    """Return the input with absolute paths, and with what the cache holds of it."""
    absolute = with_paths(item, lambda path: Path(os.path.abspath(path)))
    return replace(absolute, carried=(item.identity, load_entries(item.identity)))


def packed(item: Input) -> Files | None:
    """Return the contents of an input's files, or `None` if one cannot be read or is too large."""
    with suppress(OSError):
        if all(path.is_file() and path.stat().st_size <= MAX_FILE_BYTES for path in item.files):
            return {path: path.read_bytes() for path in item.files}
    return None


class MirrorFolder:
    """A folder that mirrors the layout of the client's files, so that includes are found."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._drives: dict[str, Path] = {}

    def _path(self, path: Path) -> Path:
        drive = self._drives.setdefault(path.anchor, self._folder / str(len(self._drives)))
        return drive.joinpath(*path.parts[1:])

    def unpacked(self, item: Input, files: Files) -> Input | None:
        """Write the files, and return the input with their paths.

        Return `None` if it would include other files here, by an absolute path or through a link.
        """
        for path, content in files.items():
            self._path(path).parent.mkdir(parents=True, exist_ok=True)
            self._path(path).write_bytes(content)
        moved = with_paths(item, self._path)
        includes = item.reader.item.includes if item.reader and not item.held else None
        return None if includes and tuple(includes(moved.path)) != moved.includes else moved

    def restored(self, value: Any) -> Any:
        """Return a value with the client's paths in place of the mirror's."""
        match value:
            case Outcome():
                return Outcome(*self.restored([value.result, value.problems, value.entries]))
            case Problem(message=message, place=place, hint=hint):
                place = place and place._replace(path=Path(self.restored(str(place.path))))
                message, hint = self.restored([message, hint])
                return replace(value, message=message, place=place, hint=hint)
            case list():
                return list(map(self.restored, value))
            case dict():
                return {key: self.restored(item) for key, item in value.items()}
            case str():
                for anchor, drive in self._drives.items():
                    for spelled in _in_json, str:
                        value = value.replace(spelled(f"{drive}{os.sep}"), spelled(anchor))
        return value


def _in_json(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]


def with_paths(item: Input, moved: Callable[[Path], Path]) -> Input:
    return replace(
        item,
        file=str(moved(item.path)),
        includes=tuple(map(moved, item.includes)),
        sheets=tuple(sheet._replace(path=moved(sheet.path)) for sheet in item.sheets),
        trees=tuple(map(moved, item.trees)),
        grouping=item.grouping and moved(item.grouping),
    )
