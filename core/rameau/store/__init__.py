"""The DuckDB store: a disposable cache of rows, and the tables that a command sees through it."""
