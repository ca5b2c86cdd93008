"""Where a corpus of the DCML keeps its files: scores in `MS3/`, and sheets in `harmonies/`."""

from pathlib import Path

from rameau.model.folders import CORPUS_SCORES

_COPY_FOLDERS = "reviewed", CORPUS_SCORES
_COPY_MARK = "_reviewed"


def harmonies_folder(folder: Path) -> Path | None:
    """Return where the sheets of a folder's scores would be, if it is that of such a corpus."""
    return folder.with_name("harmonies") if folder.name == CORPUS_SCORES else None


def is_reviewed_copy(folder: Path, name: str) -> bool:
    """Return whether a file is one of the coloured copies that `ms3 review` makes of a score."""
    if _COPY_MARK not in name or folder.name not in _COPY_FOLDERS:
        return False
    return Path(name).stem.endswith(_COPY_MARK) and folder.with_name(CORPUS_SCORES).is_dir()
