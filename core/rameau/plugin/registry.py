"""The installed plugins, found by entry point. Rameau's own come the same way as anybody's."""

import os
import re
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib.metadata import Distribution, EntryPoint, EntryPoints, entry_points
from pathlib import Path
from typing import Generic, TypeVar, cast, get_args

import pluggy

from rameau.base.problems import (
    Place,
    PluginError,
    Problem,
    RameauError,
    UsageError,
    did_you_mean,
    warn,
)
from rameau.model.terms import SHEET
from rameau.plugin.extensions import Analyzer, Extension, Query, Reader, SheetReader
from rameau.plugin.faults import DEBUG, DEBUG_HINT, describe, raised_at, stdout_to_stderr
from rameau.plugin.hooks import GROUP, Hooks
from rameau.plugin.packages import DISTRIBUTION

LOADED = time.time_ns()
"""When this process began to load code. A file edited since then may be loaded in either form."""
_PLUGIN_HINT = f"mend the plugin, or tell its author; set {DEBUG}=1 for the traceback"
_USER_FILE_HINT = f"mend the file; {DEBUG}=1 shows the traceback"

E = TypeVar("E", bound=Extension, covariant=True)
Kind = TypeVar("Kind", bound=Extension)
AnyReader = TypeVar("AnyReader", Reader, SheetReader)
_Identity = tuple[str, str, str | None]
_loading = threading.RLock()


@dataclass(frozen=True)
class Installed(Generic[E]):
    """Something that a plugin added, and where it came from."""

    item: E
    entry: EntryPoint

    @property
    def package(self) -> str:
        return _package(self.entry)

    @property
    def kind(self) -> str:
        return _kind(type(self.item))

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle by name, so that another machine uses its own copy with its own paths."""
        entry = self.entry.name, self.entry.value
        if not self.entry.dist:
            return _uninstalled, (self.item, *entry)
        return _installed_copy, (*entry, _identity(self.item))


def _uninstalled(item: Extension, name: str, value: str) -> Installed[Extension]:
    return Installed(item, EntryPoint(name, value, GROUP))


@cache
def _installed_copy(name: str, value: str, identity: _Identity) -> Installed[Extension]:
    for entry in _entries().select(name=name, value=value):
        for item in _load(entry):
            if _identity(item) == identity:
                return Installed(item, entry)
    raise ModuleNotFoundError(f'the plugin "{name}" is not installed there')


@dataclass(frozen=True)
class Registry:
    installed: tuple[Installed[Extension], ...]
    failures: tuple[tuple[str, Problem], ...]
    """Each package with a plugin that did not load, and why."""

    def all(self, kind: type[Kind]) -> list[Installed[Kind]]:
        return [cast("Installed[Kind]", i) for i in self.installed if isinstance(i.item, kind)]

    def get(self, kind: type[Kind], name: str, task: str | None = None) -> Installed[Kind]:
        """Return the extension of a kind and name. `task` chooses among analyzers of one name."""
        found = [i for i in self.all(kind) if i.item.name == name]
        labelling = [i for i in found if _task(i.item) in ("functional", "chords", "trees")]
        found = [i for i in found if _task(i.item) == (task or "functional")] or labelling or found
        if not found:
            names = sorted({i.item.name for i in self.all(kind)})
            listed = "`rameau query` lists them" if kind is Query else f"try {', '.join(names)}"
            message = f'there is no {_kind(kind)} called "{name}"'
            raise UsageError(message, hint=did_you_mean(name, names, listed))
        if len(found) > 1:
            raise RameauError.of(_clash(f'{_kind(kind)} called "{name}"', list(found)))
        return found[0]

    def reader_for(self, kind: type[AnyReader], path: Path) -> Installed[AnyReader]:
        """Return the reader of a file, by its suffix in any case. A plugin's comes first."""
        readers = self.all(kind)
        matching = (s for i in readers for s in i.item.suffixes if path.name.lower().endswith(s))
        longest = max(matching, key=len, default=None)
        found = [i for i in readers if longest in i.item.suffixes]
        if len(found) > 1:
            found = [i for i in found if i.package != DISTRIBUTION] or found
        if not found:
            known = ", ".join(sorted(s for i in readers for s in i.item.suffixes))
            what = "scores" if kind is Reader else "answer sheets"
            files = f'"{path.suffix}" files' if path.suffix else "files with no suffix"
            message = f"Rameau does not read {what} from {files}"
            raise RameauError(message, Place(path), f"export or rename it as one of {known}")
        if len(found) > 1:
            raise RameauError.of(_clash(f'reader for "{path.suffix}"', list(found)))
        return found[0]

    def clashes(self) -> list[Problem]:
        """Return an error for each name that two plugins claim. Neither can be used."""
        claims: dict[_Identity, list[Installed[Extension]]] = defaultdict(list)
        for installed in self.installed:
            claims[_identity(installed.item)].append(installed)
        shared = {identity: found for identity, found in claims.items() if len(found) > 1}
        return [
            _clash(f'{kind} called "{name}"', found) for (kind, name, _), found in shared.items()
        ]


@cache
def registry() -> Registry:
    """Return the registry, loading the plugins once. One that fails is reported and skipped."""
    installed: list[Installed[Extension]] = []
    failures = []
    for entry in _entries():
        try:
            installed += [Installed(item, entry) for item in _load(entry)]
        except (Exception, SystemExit) as error:
            package = _package(entry)
            message = f'the plugin "{entry.name}" of {package} did not load: {describe(error)}'
            hint = f"mend it, or remove it with `pip uninstall {package}`"
            failures.append((package, Problem(message, raised_at(error), hint)))
            warn(failures[-1][1])
    return Registry(tuple(installed), tuple(failures))


@cache
def _entries() -> EntryPoints:
    return entry_points(group=GROUP)


@cache
def _manager() -> pluggy.PluginManager:
    manager = pluggy.PluginManager(GROUP)
    manager.add_hookspecs(Hooks)
    return manager


@contextmanager
def _alone_in_manager(plugin: object, name: str) -> Iterator[pluggy.PluginManager]:
    """Yield a manager that has just this plugin, so that its faults are told from the others'."""
    with _loading:
        try:
            _manager().register(plugin, name)
            _manager().check_pending()
            yield _manager()
        except BaseException:
            _manager.cache_clear()
            raise
        _manager().unregister(plugin)


@cache
def _load(entry: EntryPoint) -> list[Extension]:
    """Return a plugin's extensions."""
    with stdout_to_stderr(), _alone_in_manager(plugin := entry.load(), entry.value) as manager:
        if not (hooks := manager.get_hookcallers(plugin)):
            raise ValueError("it has no function marked with @hookimpl")
        marked = {hook.name for hook in hooks}
        for name in vars(Hooks):
            if name.startswith("rameau_") and hasattr(plugin, name) and name not in marked:
                warn(Problem(f"{name} in {entry.module} is not used", hint="mark it @hookimpl"))
        results = [(result, hook.name) for hook in hooks for result in hook()]
    for result, hook_name in results:
        if not isinstance(result, Iterable):
            raise TypeError(f"{hook_name} must return a list, not a {type(result).__name__}")
    return [_checked(item, hook_name) for result, hook_name in results for item in result]


def _checked(item: Extension, hook: str) -> Extension:
    [expected] = get_args(getattr(Hooks, hook).__annotations__["return"])
    if not isinstance(item, expected):
        wanted = " or ".join(kind.__name__ for kind in get_args(expected) or [expected])
        raise TypeError(f"{hook} must return a list of {wanted}, not of {type(item).__name__}")
    if not re.fullmatch(r"[A-Za-z][\w-]*", item.name):
        raise ValueError(f'"{item.name}" is not a name of letters, digits and hyphens')
    if isinstance(item, Analyzer) and item.name == SHEET:
        raise ValueError(f'no analyzer may be called "{SHEET}"')
    if isinstance(item, Query) and isinstance(item.definition, Path):
        if not item.definition.is_absolute():
            raise ValueError(f'write Path(__file__).with_name("{item.definition.name}")')
        item.definition.stat()
    suffixes = getattr(item, "suffixes", ())
    if not isinstance(suffixes, tuple) or not all(s.startswith(".") for s in suffixes):
        raise TypeError(f'the suffixes of "{item.name}" must be a tuple such as (".abc",)')
    return item


@contextmanager
def plugin_errors(installed: Installed[Extension]) -> Iterator[None]:
    """Run a plugin's code. Whatever it raises becomes an error that names it."""
    try:
        with stdout_to_stderr():
            yield
    except RameauError:
        raise
    except (Exception, SystemExit) as error:
        if os.environ.get(DEBUG):
            raise
        who, hint = f'the {installed.kind} "{installed.item.name}"', _USER_FILE_HINT
        if installed.entry.dist:
            who, hint = f"{who} of {installed.package}", _PLUGIN_HINT
        if installed.package == DISTRIBUTION:
            hint = DEBUG_HINT
        raise PluginError(f"{who} failed: {describe(error)}", raised_at(error), hint) from error


def _package(entry: EntryPoint) -> str:
    return _name_of(entry.dist) if entry.dist else entry.module


@cache
def _name_of(distribution: Distribution) -> str:
    return distribution.name  # Each time, this parses the whole of its README.


def _kind(kind: type) -> str:
    return "sheet reader" if kind is SheetReader else kind.__name__.lower()


def _task(item: Extension) -> str | None:
    return item.job if isinstance(item, Analyzer) else None


def _identity(item: Extension) -> _Identity:
    return _kind(type(item)), item.name, _task(item)


def _clash(what: str, found: list[Installed[Extension]]) -> Problem:
    packages = " and ".join(installed.package for installed in found)
    message = f"there is more than one {what}: from {packages}"
    return Problem(message, hint="rename one, or uninstall its package", severity="error")
