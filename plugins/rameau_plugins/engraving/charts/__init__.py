"""Figures of tables, drawn with matplotlib from what each table declares in its `chart`."""
