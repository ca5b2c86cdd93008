"""The files in a folder or a zip that are neither scores nor belong with one."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from rameau.base.problems import collecting
from rameau.base.unpacked_paths import shown_path
from rameau.inputs.archives import member_name
from rameau.inputs.folders import walk
from rameau.inputs.input import Input, files_of
from rameau.inputs.naming import folded
from rameau.inputs.zips import ZIP


def other_files(paths: Sequence[Path], inputs: Sequence[Input]) -> list[Path]:
    """Return the files of the folders and zips among some absolute paths that no input uses.

    A file that has the name of a score beside it, as x.pdf has that of x.mscz, belongs with it.
    """
    used = {shown_path(file) for file in files_of(inputs)}
    stems = {(file.parent, folded(file.stem)) for file in used}
    with collecting():  # Choosing the inputs has reported what is wrong with the folders.
        files = [file for path in paths for file in _files_in(path)]
    return [file for file in dict.fromkeys(files) if (file.parent, folded(file.stem)) not in stems]


def _files_in(path: Path) -> Iterator[Path]:
    if path.is_dir():
        yield from (folder.path / name for folder in walk(path) for name in folder.names)
    elif path.suffix.lower() == ZIP:
        with suppress(OSError, BadZipFile), ZipFile(path) as archive:
            for member in archive.infolist():
                parts = member_name(member).replace("\\", "/").split("/")
                if parts[-1] and not any(part.startswith((".", "__MACOSX")) for part in parts):
                    yield path.joinpath(*filter(None, parts))
