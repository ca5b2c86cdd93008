"""Which tables and columns some SQL can reach, so that only those are filled.

This errs towards too much. What it leaves out is not created at all, so a mistake here would be
an error about a missing name and never a wrong count.
"""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import duckdb

from rameau.store.instance import shared_instance
from rameau.store.schema import TABLES

_CATALOGUE = re.compile(r"show|information_schema|(duckdb|pragma|sqlite)_\w+|pragma")
_EVERY_COLUMN = {"STAR", "POSITIONAL_REFERENCE", "NATURAL"}


def words_of(sql: str) -> list[str]:
    """Return the words in lower case, without comments."""
    pattern = r"""--[^\n]*|/\*.*?\*/|('[^']*'|"[^"]*"|\w+)"""
    return re.findall(r"\w+", " ".join(re.findall(pattern, sql.lower(), re.DOTALL)))


@dataclass(frozen=True)
class Needs:
    words: frozenset[str]
    tables: frozenset[str]
    every_column: bool
    """Whether it may take columns without naming them, as `*` and a bare `FROM` do."""

    def __or__(self, other: "Needs") -> "Needs":
        every_column = self.every_column or other.every_column
        return Needs(self.words | other.words, self.tables | other.tables, every_column)

    def reaches(self, columns: Iterable[str]) -> bool:
        return self.every_column or not self.words.isdisjoint(columns)

    @property
    def catalogue(self) -> bool:
        """Whether it asks which tables there are."""
        return any(map(_CATALOGUE.fullmatch, self.words))


@lru_cache(maxsize=256)
def needs_of(sql: str) -> Needs:
    """Return what DuckDB's parser finds. Where it gives no tree, any word may name a table."""
    words, nodes = frozenset(words_of(sql)), _nodes(sql)
    if not nodes:
        return Needs(words, words, True)
    tables = [node for node in nodes if node.get("type") == "BASE_TABLE"]
    names = frozenset(table["table_name"].lower() for table in tables)
    if any(node.get("type") == "TABLE_FUNCTION" for node in nodes):
        names |= words  # As in query_table('notes').
    analysed = [table for table in tables if table["table_name"].lower() in TABLES]
    rows = {(table["alias"] or table["table_name"]).lower() for table in analysed}
    columns = {node["column_names"][-1].lower() for node in nodes if "column_names" in node}
    kinds = {str(node.get(field)) for node in nodes for field in ("class", "ref_type")}
    return Needs(words, names, bool(kinds & _EVERY_COLUMN or rows & columns))


def terms_about(condition: str, columns: Collection[str]) -> str | None:
    """Return those of a condition's terms, between its ANDs, that test nothing but `columns`."""
    nodes = _nodes(f"SELECT 1 WHERE {condition}\n")
    select = nodes[-1]["statements"][0]["node"] if nodes else {}
    whole = select.get("where_clause")
    terms = whole["children"] if whole and whole["type"] == "CONJUNCTION_AND" else [whole]
    kept = []
    for term in terms:
        if (tested := set(_tested_columns(term))) and tested.issubset(columns):
            select["where_clause"] = term
            sql = _parsers_answer("json_deserialize_sql(?::JSON)", json.dumps(nodes[-1]))
            kept.append(f"({sql.removeprefix('SELECT 1 WHERE ')})")
    return " AND ".join(kept) or None


def _tested_columns(node: object) -> Iterator[str]:
    """Yield the columns that an expression names outside its subqueries."""
    if isinstance(node, dict):
        if "column_names" in node:
            yield ".".join(node["column_names"]).lower()
        node = [value for name, value in node.items() if name != "subquery"]
    for child in node if isinstance(node, list) else ():
        yield from _tested_columns(child)


def _nodes(sql: str) -> list[dict[str, Any]]:
    """Return every node of a SELECT's syntax tree, the root last; none for a PIVOT or a fault."""
    nodes: list[dict[str, Any]] = []

    def noted(node: dict[str, Any]) -> dict[str, Any]:
        nodes.append(node)
        return node

    try:
        json.loads(_parsers_answer("json_serialize_sql(?)", sql), object_hook=noted)
    except (duckdb.Error, RecursionError):
        return []
    return [] if nodes[-1]["error"] else nodes


def _parsers_answer(expression: str, parameter: str) -> str:
    with shared_instance().cursor() as cursor:
        [(answer,)] = cursor.execute(f"SELECT {expression}", [parameter]).fetchall()
    return str(answer)
