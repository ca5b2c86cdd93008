"""How the folders of a corpus name and group its pieces."""

from pathlib import Path

FOLDER_SCORE = "score"
"""The stem of a file whose piece is named for its folder, as in When in Rome."""

CORPUS_SCORES = "MS3"
"""The folder in which every corpus of the DCML keeps its scores."""


def folder_name(path: Path) -> str:
    """Return the name of the folder that groups a file with others.

    It is `sonatas` for `sonatas/k545.mxl`, `sonatas/k545/score.mxl` and `sonatas/MS3/k545.mscx`.
    """
    one_up = path.stem.lower() == FOLDER_SCORE or path.parent.name == CORPUS_SCORES
    return (path.parent.parent if one_up else path.parent).name
