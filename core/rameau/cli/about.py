"""`rameau plugins` and `rameau cache`."""

import shutil
from pathlib import Path
from typing import Annotated, Literal

import typer

from rameau.base.problems import Place, Problem, RameauError, warn
from rameau.cache.location import (
    code_hashes_path,
    discard,
    files_of_database,
    layers_path,
    store_path,
    unpacked_folder,
)
from rameau.cli import options
from rameau.cli.messages import say
from rameau.cli.output import Destination
from rameau.model.table import Table
from rameau.plugin.extensions import summary
from rameau.plugin.registry import registry


def plugins(
    format: options.Format = None, output: options.Output = None, force: options.Force = False
) -> None:
    """List what is installed, and from which package."""
    destination = Destination.of(format, output, force=force)
    installed = registry().installed
    rows = sorted((i.kind, i.item.name, i.package, summary(i.item.help)) for i in installed)
    rows += [("broken", "", package, problem.message) for package, problem in registry().failures]
    for clash in registry().clashes():
        warn(Problem(clash.message, hint=clash.hint))
    destination.show(Table(("kind", "name", "package", "summary"), rows))


def cache(
    action: Annotated[Literal["show", "clear"], typer.Argument(help="What to do.")] = "show",
    format: options.Format = None,
    output: options.Output = None,
    force: options.Force = False,
) -> None:
    """Show where the cache is, or clear it.

    It holds only what Rameau can compute again. RAMEAU_CACHE names its folder.
    """
    destination, path = Destination.of(format, output, force=force), store_path()
    try:
        stored = path, layers_path(), code_hashes_path()
        files = [file for each in stored for file in files_of_database(each)]
        files += filter(Path.is_file, unpacked_folder().rglob("*"))
        size = sum(file.stat().st_size for file in files)
        if action == "clear":
            for each in stored:
                discard(each)
            if unpacked_folder().exists():
                shutil.rmtree(unpacked_folder())
            say(f"cleared {size / 1e6:.1f} MB from {path.parent}")
            return
    except OSError as error:
        raise RameauError(str(error.strerror), Place(path), "check its permissions") from None
    destination.show(Table(("path", "megabytes"), [(str(path), round(size / 1e6, 1))]))
