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
_AGGREGATES = {"count", "count_star", "count_if", "min", "max", "sum", "avg", "median", "stddev"}
_SCALARS = {"abs", "floor", "round", "lower", "upper", "len", "length"}
_CHOOSING_ROWS = {"limit", "offset", "fetch", "sample", "tablesample", "positional"}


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
    order: bool = True
    """Whether the order of a table's rows could change more than the order of its own rows."""
    aggregates: bool = False
    """Whether it is one SELECT, which groups its rows."""

    def __or__(self, other: "Needs") -> "Needs":
        every_column = self.every_column or other.every_column
        words, tables = self.words | other.words, self.tables | other.tables
        return Needs(words, tables, every_column, self.order or other.order, self.aggregates)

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
    functions = {node["function_name"].lower() for node in nodes if "function_name" in node}
    selects = sum(str(node.get("type")).endswith("_NODE") for node in nodes)
    plain = {name for name in functions if name.isidentifier()} <= _AGGREGATES | _SCALARS
    order = selects > 1 or not plain or "WINDOW" in kinds or not words.isdisjoint(_CHOOSING_ROWS)
    every_column = bool(kinds & _EVERY_COLUMN or rows & columns)
    return Needs(words, names, every_column, order, not functions.isdisjoint(_AGGREGATES))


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
