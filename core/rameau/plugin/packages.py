"""The files of installed code, which go into cache keys."""

import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

DISTRIBUTION = "rameau-musicology"
CORE_PACKAGES = "rameau", "rameau_grammars"

_PRESENTATION = ".css", ".html", ".js", ".sql"
_IMPORT = re.compile(rb"(?m)^\s*(?:from|import) [^\n(]*(?:\([^)]*)?")


def package_files(name: str, neighbours: bool) -> list[str]:
    """Return the files of a package, or of a lone module and optionally those beside it."""
    loaded = sys.modules.get(name)
    spec = loaded.__spec__ if loaded else find_spec(name)
    folders = spec.submodule_search_locations if spec else None
    file = getattr(loaded, "__file__", None) or (spec and spec.origin)
    files: list[str] = []
    if file and not folders:
        beside = map(str, Path(file).parent.glob("*.py")) if neighbours else [file]
        files += filter(os.path.exists, beside)
    for folder in folders or ():
        files += _files_under(folder)
    return sorted(files)


def _files_under(folder: str) -> Iterator[str]:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name[0] == "." or entry.name == "__pycache__":
                continue
            if entry.is_dir(follow_symlinks=False):
                yield from _files_under(entry.path)
            elif entry.is_file():
                yield entry.path


def module_files(module: str) -> list[str]:
    """Return the files that a module's results can depend on.

    They are those of its package, without stylesheets, templates and SQL. A module in a subpackage
    also does without the other subpackages, unless its own imports them.
    """
    package, *inner = module.split(".")
    files = [f for f in package_files(package, neighbours=True) if not f.endswith(_PRESENTATION)]
    root = os.path.commonpath(files) + os.sep if files else ""
    by_folder: dict[str, list[str]] = defaultdict(list)
    for file in files:
        folder = file.removeprefix(root).partition(os.sep)[0]
        is_subpackage = os.path.join(root, folder, "__init__.py") in files
        by_folder[folder if is_subpackage else ""].append(file)
    if not inner or inner[0] not in by_folder:
        return files
    wanted = [inner[0], ""]
    for folder in wanted:
        sources = (Path(file).read_bytes() for file in by_folder[folder] if file.endswith(".py"))
        imports = b" ".join(found for source in sources for found in _IMPORT.findall(source))
        words = set(re.findall(r"\w+", imports.decode(errors="replace")))
        wanted += sorted(words.intersection(by_folder).difference(wanted))
    return sorted(file for folder in wanted for file in by_folder[folder])
