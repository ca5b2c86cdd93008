"""Which tables a piece of SQL can reach, so that only those are filled.

This errs towards too much. What it leaves out is not created at all, so a mistake here would be
an error about a missing name and never a wrong count.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

_TOKEN = re.compile(r"""--[^\n]*|/\*.*?\*/|'[^']*'|"([^"]*)"|(\w+|\S)""", re.DOTALL)
_EVERY_COLUMN = {"columns", "natural", "pivot", "unpivot", "describe", "summarize", "table", "#"}
_CATALOGUE = re.compile(r"show|information_schema|(duckdb|pragma|sqlite)_\w+|pragma")


@dataclass(frozen=True)
class Needs:
    words: frozenset[str]
    every_column: bool
    """Whether it may take columns without naming them, as `*` and a bare `FROM` do."""

    @staticmethod
    def of(sql: str) -> "Needs":
        tokens = [
            (quoted or bare).lower() for quoted, bare in _TOKEN.findall(sql) if quoted or bare
        ]
        star = any(
            token == "*" and before != "(" and not before.isdigit()
            for before, token in pairwise(tokens)
        )
        bare_from = tokens.count("from") > tokens.count("select")
        return Needs(frozenset(tokens), star or bare_from or not _EVERY_COLUMN.isdisjoint(tokens))

    def reaches(self, columns: Iterable[str]) -> bool:
        return self.every_column or not self.words.isdisjoint(columns)

    @property
    def catalogue(self) -> bool:
        """Whether it asks which tables there are."""
        return any(map(_CATALOGUE.fullmatch, self.words))
