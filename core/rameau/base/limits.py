"""Limits on input, set well above real music. docs/formats.md states them to users."""

MAX_FILE_BYTES = 100_000_000
"""The size of any input file, and of the score inside an archive once unpacked."""

MAX_NOTES = 1_000_000
"""Notes and rests in one score, after repeats and variables are expanded."""

MAX_BARS = 100_000

MAX_VERSES = 50

MAX_NESTING = 200
"""Brackets or elements inside one another."""

MAX_METADATA_LENGTH = 2_000
"""Characters that are kept of one item of metadata."""

MAX_INCLUDE_DEPTH = 20

MAX_TICKS = 2**53
"""The length of a piece in its own ticks, which must stay exact in SQL."""

MAX_SHEET_BYTES = 2_000_000
"""The size of an answer sheet. The analysis of a symphony movement has about 20,000."""

MAX_TREE_BYTES = 20_000_000
"""The size of an analyst's time-span tree or grouping."""

MAX_LABELS = 200_000
"""Labels in an answer sheet, after copied bars and repeated labels are expanded."""

MAX_MODEL_BYTES = 500_000_000
"""The size of a trained model, once unpacked."""

MAX_ZIP_MEMBERS = 100_000
"""Files and folders in a zip of scores."""

MAX_ZIP_BYTES = 2_000_000_000
"""The size of the scores, includes and sheets in a zip, once unpacked."""

MAX_ZIP_DEPTH = 30
"""Folders inside one another in a zip."""

MAX_TABLE_COLUMNS = 1_000
"""Columns in a table of metadata."""

MAX_SECONDS = 600
"""Time spent on one file, unless the variable `TIMEOUT` says otherwise."""

TIMEOUT = "RAMEAU_TIMEOUT"
