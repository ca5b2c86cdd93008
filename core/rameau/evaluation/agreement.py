"""Agreement between several analyses of one piece, segment by segment."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from rameau.evaluation.metrics import MEASURES, Measure, Reader, Reading
from rameau.evaluation.reports import percent
from rameau.evaluation.scoring import accepted
from rameau.model.analysis import Analysis
from rameau.model.label import Label
from rameau.model.table import Chart, Mark, Table

ALL_ANALYSTS = "all"


def readings(label: Label | None, read: Reader) -> list[Reading]:
    return [read(each) for each in (label, *label.alternatives)] if label else []


def agree(one: list[Reading], other: list[Reading], measure: Measure) -> bool:
    return not accepted([one], measure, "any").isdisjoint(accepted([other], measure, "any"))


def disagreement(given: list[Reading], reference: list[Reading]) -> Mark | None:
    """Return "grave" for another chord, and "slight" for another key, function or inversion."""
    if not accepted([reference], "chord", "any") or agree(given, reference, "full"):
        return None
    return "slight" if agree(given, reference, "chord") else "grave"


@dataclass(frozen=True)
class AnalystAgreement:
    """Several analysts' sheets. They are assumed to err independently, so the majority is best."""

    sheets: Mapping[str, Analysis]
    read: Reader
    measure: Measure = "full"

    @cached_property
    def _readings(self) -> list[dict[str, list[Reading]]]:
        """For each segment, the readings of each analyst who labels it."""
        return [
            {name: readings(x, self.read) for name, x in zip(self.sheets, labels, strict=True) if x}
            for labels in zip(*(sheet.labels for sheet in self.sheets.values()), strict=True)
        ]

    @cached_property
    def _majorities(self) -> list[list[list[str]]]:
        """For each segment, the analysts with the commonest reading; in a tie, several lists."""
        majorities = []
        for by_name in self._readings:
            values = {name: accepted([r], self.measure, "any") for name, r in by_name.items()}
            best = accepted(by_name.values(), self.measure, "majority")
            sides = {tuple(name for name in values if value in values[name]) for value in best}
            majorities.append(sorted(map(list, sides)))
        return majorities

    def majority(self) -> Iterator[tuple[str | None, int, dict[str, Mark]]]:
        """Yield each segment's majority label (`None` in a tie), its votes, and who differs."""
        segments = zip(self._readings, self._majorities, strict=True)
        for index, (by_name, sides) in enumerate(segments):
            side = sides[0] if len(sides) == 1 else []
            reference = by_name[side[0]] if side else []
            marks: dict[str, Mark] = {
                name: disagreement(given, reference) or "slight"
                for name, given in by_name.items()
                if name not in side
            }
            label = str(self.sheets[side[0]].labels[index]) if side else None
            yield label, len(sides[0]) if sides else 0, marks

    def pairs(self) -> Table:
        """Return the agreement of each pair of analysts, over the segments that both label."""
        keyed = any(sheet.key for sheet in self.sheets.values())
        measures = MEASURES if keyed else MEASURES[-1:]
        rows = []
        for one, other in combinations(self.sheets, 2):
            both = [(r[one], r[other]) for r in self._readings if one in r and other in r]
            hits = {m: sum(agree(a, b, m) for a, b in both) for m in MEASURES}
            shares = (percent(hits[measure], len(both)) for measure in measures)
            rows.append((one, other, hits[self.measure], len(both), *shares))
        shown = self.measure if self.measure in measures else measures[-1]
        axis = f"Segments that agree, {shown} (%)"
        chart = Chart(shown, ("analyst", "other"), axis=axis, unit="%", title="Agreement")
        return Table(("analyst", "other", "agreed", "total", *measures), rows, chart=chart)

    def errors(self) -> Table:
        """Return each analyst's error rate: Beta(d + 1, a + 1) for a majority labels and d others.

        The tied readings of a segment share one credit, since only one of them can be right.
        """
        from rameau.evaluation.intervals import posterior

        counts = {name: [0.0, 0] for name in self.sheets}
        for by_name, sides in zip(self._readings, self._majorities, strict=True):
            for name in by_name if len(by_name) > 1 else ():
                counts[name][0] += sum(name in side for side in sides) / max(1, len(sides))
                counts[name][1] += 1
        pooled = [sum(column) for column in zip(*counts.values(), strict=True)]
        rows = []
        for name, (hits, total) in [*counts.items(), (ALL_ANALYSTS, pooled)]:
            low, high = map(percent, posterior(total - hits, hits))
            error = percent(total - hits + 1, total + 2)
            rows.append((name, round(hits, 1), total, error, low, high))
        chart = Chart("error", ("analyst",), axis="Error rate (%)", unit="%", title="Errors")
        columns = "analyst", "with_majority", "total", "error", "low", "high"
        return Table(columns, rows, chart=chart._replace(interval=("low", "high")))
