"""Parts that are out of step, since music21 lets a faulty measure delay all that follows."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise

from rameau.reading import ScoreBuilder
from rameau_plugins.readers.streams.contents import Contents


def align_measures(staves: Sequence[Contents], builder: ScoreBuilder) -> None:
    """Start each measure together in all parts, as it is printed, with a warning if it did not.

    Parts that differ in their metres or in the numbers of their measures are left as they are.
    """
    starts = [[each.start for each in staff.measures] for staff in staves]
    if len({_outline(staff) for staff in staves}) > 1 or all(row == starts[0] for row in starts):
        return
    if len({row[0] for row in starts}) > 1:
        return
    lengths = [[after - before for before, after in pairwise(row)] for row in starts]
    columns = list(zip(*lengths, strict=True))
    together = list(accumulate(map(max, columns), initial=starts[0][0]))
    first = next(index for index, column in enumerate(columns) if len(set(column)) > 1)
    message = f"bar {staves[0].measures[first].item.number} is longer in one part than in another"
    hint = "the parts start together again at each bar line; mend the rhythm, or give the file"
    builder.warn(message, hint)
    for staff, old in zip(staves, starts, strict=True):
        for items in staff.notes, staff.measures, staff.meters, staff.signs:
            for index, timed in enumerate(items):
                bar = timed.measure
                if bar is None:
                    bar = max(0, bisect_right(old, timed.start) - 1)
                items[index] = timed._replace(start=timed.start + together[bar] - old[bar])


def _outline(staff: Contents) -> tuple[object, ...]:
    numbers = tuple(each.item.number for each in staff.measures)
    return numbers, tuple(each.item.ratioString for each in staff.meters)
