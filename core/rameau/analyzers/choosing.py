"""Finding the analyzers that the user names, such as `hmm`, `knn:before=1` or `mine.npz`."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from rameau.analyzers.configured import ConfiguredAnalyzer
from rameau.base.options import after_colon, parse_options
from rameau.base.problems import Place, RameauError, UsageError
from rameau.model.terms import Layer
from rameau.plugin.extensions import Analyzer, Task
from rameau.plugin.registry import registry
from rameau.plugin.trained import SUFFIX, Model

DEFAULT_ANALYZER = "default"

GivenModel = Model | str | os.PathLike[str]


def choose(
    names: Sequence[GivenModel], models: Sequence[GivenModel] = (), task: Task | None = None
) -> list[ConfiguredAnalyzer]:
    """Return the named analyzers, each with any model it made. With no names, those of `models`."""
    trained = [_trained(model) for model in models]
    if not names:
        return _with_unique_names(trained) or [
            replace(configured(DEFAULT_ANALYZER, task), implicit=True)
        ]
    compared = [_named(name) for name in names] if len(names) > 1 else []
    tasks = [analyzer.task for analyzer in (*compared, *(analyzer for analyzer, _ in trained))]
    # Beside an analyzer or a model of trees or of phrases, `default` is one too.
    task = task or next((each for each in tasks if each in ("trees", "phrases")), None)
    chosen: list[tuple[ConfiguredAnalyzer, str]] = []
    for name in dict.fromkeys(names):
        if _is_model(name):
            analyzer, file = _trained(name)
            chosen.append((replace(analyzer, name=Path(file).name), file))
            continue
        analyzer = configured(str(name), task)
        its_models = [(m.model, file) for m, file in trained if m.analyzer == analyzer.analyzer]
        chosen += [(replace(analyzer, model=model), file) for model, file in its_models]
        if not its_models:
            chosen.append((analyzer, str(name)))
    for analyzer, file in trained:
        if not any(analyzer.model == other.model for other, _ in chosen):
            message = f"this is a model of {analyzer.name}, not of {' or '.join(map(str, names))}"
            raise UsageError(message, Place(Path(file)), f"name {analyzer.name}, or another model")
    return _with_unique_names(chosen)


def _named(name: GivenModel) -> ConfiguredAnalyzer:
    return _trained(name)[0] if _is_model(name) else configured(str(name), None)


def _is_model(name: GivenModel) -> bool:
    return not isinstance(name, str) or name.lower().endswith(SUFFIX)


def configured(text: str, task: str | None) -> ConfiguredAnalyzer:
    """Return the analyzer of a name with its options, such as `knn:before=1`."""
    name, _, settings = text.partition(":")
    analyzer = registry().get(Analyzer, name.strip(), task)
    pairs = (setting.partition("=") for setting in settings.split(",") if setting)
    given = ((option.strip(), value) for option, _, value in pairs)
    options = parse_options(analyzer.item.name, analyzer.item.options, given, after_colon)
    return ConfiguredAnalyzer(analyzer, text.strip(), tuple(options.items()))


def _trained(given: GivenModel) -> tuple[ConfiguredAnalyzer, str]:
    """Return the analyzer that made a model, configured with it, and the model's file name."""
    file = "model" if isinstance(given, Model) else os.path.expanduser(given)
    model = given if isinstance(given, Model) else Model.load(file)
    for analyzer in registry().all(Analyzer):
        item = analyzer.item
        if (item.name, item.task) == (model.analyzer, model.task) and item.train:
            if model.version > item.version:
                message = f"the model is from a later version of {item.name}"
                raise RameauError(message, Place(Path(file)), f"upgrade {analyzer.package}")
            return ConfiguredAnalyzer(analyzer, item.name, model=model), file
    message = f'this is a model of "{model.analyzer}", which is not installed'
    raise RameauError(message, Place(Path(file)), "install the plugin that it was trained with")


def _with_unique_names(
    chosen: Sequence[tuple[ConfiguredAnalyzer, str]],
) -> list[ConfiguredAnalyzer]:
    """Return the analyzers with unique names. Several models of one are named by their files."""
    uses = Counter(analyzer.name for analyzer, _ in chosen)
    named = [replace(a, name=file) if uses[a.name] > 1 else a for a, file in chosen]
    seen: Counter[str] = Counter()
    for index, analyzer in enumerate(named):
        seen[analyzer.name] += 1
        if seen[analyzer.name] > 1:
            named[index] = replace(analyzer, name=f"{analyzer.name}_{seen[analyzer.name]}")
    return named


def choose_one(
    name: GivenModel | None, model: GivenModel | None, layer: Layer
) -> ConfiguredAnalyzer:
    """Return the analyzer of harmony or trees with this name or model, or else the default one."""
    task: Task | None = "trees" if layer == "tree" else None
    return choose([name] if name else [], [model] if model else [], task)[0].checked(layer)
