"""Counting a query's places. The query only declares what to count them by."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from rameau.store.schema import quoted

DECLARATION = re.compile(
    r"(?m)^(Counted|Compared) by ([\w, ]+?)(?:, within ([\w, ]+?))?(?:, in (notes|chords))?\.?$"
)
"""A line of a query's help. `Counted` makes counts its default output; `Compared` is for `--by`."""


class Counting(NamedTuple):
    """How often each value of some columns occurs, the commonest first."""

    by: Sequence[str]
    within: Sequence[str] = ()
    """The columns whose groups each add up to 100 percent."""
    unit: str | None = None
    """What each row is, such as `notes`. It names the count, and adds the share by duration."""
    example: bool = False
    """Whether to name the first place of each value."""
    groups: Literal["as found", "by name", "largest first"] = "as found"

    @staticmethod
    def declared(help: str, verb: str = "Counted") -> "Counting | None":
        """Return the counting that a query's help declares with a verb, if any."""
        if not (match := next((m for m in DECLARATION.finditer(help) if m[1] == verb), None)):
            return None
        by, within = (re.findall(r"\w+", names or "") for names in match.groups()[1:3])
        if not match[4]:
            return Counting(by, within, example=True)
        if within == ["mode"]:
            return Counting(by, within, match[4], groups="by name")
        return Counting(by, within, match[4], groups="largest first")

    def sql(self, places: str) -> str:
        """Return the SELECT that counts the rows of a FROM clause."""
        by, within = list(map(quoted, self.by)), list(map(quoted, self.within))
        group = f"OVER (PARTITION BY {', '.join(within) or 1})"
        shown = [f"count(*) AS {self.unit or 'count'}, -- How many there are"]
        if self.example:
            shown.append("arg_min(piece, _row) || ' bar ' || arg_min(measure, _row) AS example,")
        shown.append(f"round(100 * count(*) / sum(count(*)) {group}, 1) AS percent, -- Their share")
        if self.unit:
            share = f"round(100 * sum(duration) / sum(sum(duration)) {group}, 1)"
            shown.append(f"{share} AS percent_of_time, -- Their share by duration")
        else:
            places = f"FROM (SELECT *, row_number() OVER () AS _row {places})"
        groups = {
            "as found": [f"min(min(_row)) OVER (PARTITION BY {name})" for name in within],
            "by name": [f"{name} NULLS FIRST" for name in within],
            "largest first": [f"sum(count(*)) {group} DESC", *within],
        }
        order = [*groups[self.groups], "count(*) DESC", *(by if self.unit else ["min(_row)"])]
        columns = ", ".join(within + by)
        ending = f"{places} GROUP BY {columns} ORDER BY {', '.join(order)}"
        return "\n".join([f"SELECT {columns},", *shown, ending])
