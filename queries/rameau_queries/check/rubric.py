"""The teacher's rubric: which rules apply, the singers' ranges, and what each fault costs."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from rameau import Pitch, Place, RameauError, UsageError
from rameau.commands import did_you_mean
from rameau.reading import read_text
from rameau_queries.check.rules import RULES
from rameau_queries.voice_leading.ranges import TEXTBOOK, Range

_LIMIT = 100_000  # Bytes.
_MOST_MARKS = 1_000_000
_DEFAULT = "default"
_SETTINGS = "marks", "voices", "numerals", "only", "skip", "ranges", "costs"
_SIGNS = str.maketrans("♯♭", "#b")


@dataclass(frozen=True)
class Rubric:
    """Each name in it is a rule, or one kind of its findings: `parallel-fifths:contrary`."""

    only: frozenset[str] = frozenset()
    skip: frozenset[str] = frozenset()
    ranges: Mapping[str, Range] = field(default_factory=TEXTBOOK.copy)
    costs: Mapping[str, float] | None = None
    """`None` if faults are only counted."""
    marks: float | None = None
    """What an exercise with no fault gets."""
    voices: int = 4
    """An exercise in fewer gets no mark."""
    numerals: bool = False
    """Whether one with no numerals gets no mark."""

    @staticmethod
    def read(path: Path) -> "Rubric":
        """Return the rubric in a TOML file."""
        text = read_text(path, _LIMIT)
        try:
            return _rubric(tomllib.loads(text))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            fault = "it is nested too deeply" if isinstance(error, RecursionError) else error
            hint = 'use straight quotes, as in skip = ["overlap"] and "numerals:key" = 0.5'
            raise RameauError(f"this is not TOML: {fault}", Place(path), hint) from None
        except _MistakeError as error:
            word, message, hint = error.args
            lines = enumerate(text.lower().split("\n"), 1)
            line = next((n for n, own in lines if word.lower() in own.partition("#")[0]), None)
            raise RameauError(message, Place(path, line), hint) from None

    def choosing(self, only: Iterable[str], skip: Iterable[str]) -> "Rubric":
        """Return the rubric with `--only` in place of its own choice, and without `--skip`."""
        try:
            kept, skipped = frozenset(map(_name, only)), frozenset(map(_name, skip))
        except _MistakeError as error:
            raise UsageError(error.args[1], hint=error.args[2]) from None
        return replace(self, only=kept or self.only, skip=(self.skip - kept) | skipped)

    @property
    def rules(self) -> list[str]:
        """The rules of which some kind of finding counts."""
        kinds = {rule: ("plain", *RULES[rule].kinds) for rule in RULES}
        return [rule for rule in RULES if any(self.counts(rule, kind) for kind in kinds[rule])]

    @property
    def rules_text(self) -> str:
        """The rules in words, such as `all but overlap`."""
        rules = self.rules
        unused = [rule for rule in RULES if rule not in rules]
        unused += sorted(name for name in self.skip if name.partition(":")[0] in rules)
        if len(rules) < len(unused):
            return ", ".join(rules)
        return f"all but {', '.join(unused)}" if unused else "all"

    def counts(self, rule: str, kind: str) -> bool:
        names = {rule, f"{rule}:{kind}"}
        return self.skip.isdisjoint(names) and not (self.only and self.only.isdisjoint(names))

    def cost(self, rule: str, kind: str = "plain") -> float | None:
        if self.costs is None:
            return None
        names = f"{rule}:{kind}", rule, _DEFAULT
        return next((self.costs[name] for name in names if name in self.costs), 1.0)

    def mark(self, cost: float) -> float | None:
        """Return what is left of the marks, and never less than nothing."""
        return None if self.marks is None else round(max(0.0, self.marks - cost), 6)


class _MistakeError(Exception):
    """Its arguments are the word at fault, a message and a hint."""


def _rubric(document: Mapping[str, object]) -> Rubric:
    settings = {_known(name, _SETTINGS, "setting"): value for name, value in document.items()}
    only, skip = (_names(name, settings.get(name, [])) for name in ("only", "skip"))
    singers = [singer.lower() for singer in TEXTBOOK]
    ranges = {
        _known(name, singers, "singer").capitalize(): _range(name, value)
        for name, value in _table("ranges", settings).items()
    }
    costs = {
        _DEFAULT if name.lower() == _DEFAULT else _name(name): _number(name, value)
        for name, value in _table("costs", settings).items()
    }
    marks = _number("marks", settings["marks"]) if "marks" in settings else None
    is_costed = marks is not None or "costs" in settings
    voices, numerals = _number("voices", settings.get("voices", 4)), settings.get("numerals", False)
    if not isinstance(numerals, bool):
        hint = "write numerals = true to require them; their cost goes under [costs]"
        raise _MistakeError("numerals", "numerals must be true or false", hint)
    ranges = TEXTBOOK | ranges
    return Rubric(only, skip, ranges, costs if is_costed else None, marks, int(voices), numerals)


def _known(given: str, known: Iterable[str], noun: str) -> str:
    """Return the known name that a word is, in any letter case."""
    by_spelling = {name.lower(): name for name in known}
    if name := by_spelling.get(re.sub("[_ ]+", "-", given.strip().lower())):
        return name
    hint = did_you_mean(
        given, by_spelling.values(), f"choose from {', '.join(by_spelling.values())}"
    )
    if given.lower() in _SETTINGS and noun != "setting":
        hint = "put it at the top of the file, above any [heading]"
    raise _MistakeError(given, f'there is no {noun} called "{given[:60]}"', hint)


def _name(given: str) -> str:
    name, colon, kind = given.partition(":")
    rule = _known(name, RULES, "rule")
    kinds = "plain", *RULES[rule].kinds
    return f"{rule}:{_known(kind, kinds, f'kind of {rule}')}" if colon else rule


def _names(setting: str, value: object) -> frozenset[str]:
    names = value.split(",") if isinstance(value, str) else value
    if not (isinstance(names, list) and all(isinstance(name, str) for name in names)):
        hint = f'write {setting} = ["overlap", "spacing"]'
        raise _MistakeError(setting, f"{setting} must be a list of rules", hint)
    return frozenset(map(_name, names))


def _table(setting: str, settings: Mapping[str, object]) -> dict[str, object]:
    table = settings.get(setting, {})
    if not isinstance(table, dict):
        hint = f"write [{setting}] on a line of its own, and the {setting} under it"
        raise _MistakeError(setting, f"{setting} must be a heading", hint)
    return table


def _number(name: str, value: object) -> float:
    if isinstance(value, bool) or not (
        isinstance(value, int | float) and 0 <= value <= _MOST_MARKS
    ):
        hint = f"write {name} = 2, with no quotes; to switch a rule off, name it in skip"
        raise _MistakeError(name, f"{name} must be a number from 0 to {_MOST_MARKS:,}", hint)
    return float(value)


def _range(singer: str, value: object) -> Range:
    text = " ".join(map(str, value)) if isinstance(value, list) else str(value)
    found = re.fullmatch(
        r"\W*([A-Ga-g][#b]?\d)(?:\W|to)+([A-Ga-g][#b]?\d)\W*", text.translate(_SIGNS)
    )
    pitches = [Pitch.parse(name) for name in found.groups()] if found else []
    if not (pitches and pitches[0] < pitches[1]):
        hint = f'write the lowest note first, with middle C as C4: {singer} = "C4-A5"'
        raise _MistakeError(singer, f'"{text[:60]}" is not a range', hint)
    return Range(*pitches)
