"""The table of a class: a row for each piece or file, and the commonest faults."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from rameau import Chart, Problem, Table
from rameau_queries.check.marker import FINDINGS, Result
from rameau_queries.check.rubric import Rubric
from rameau_queries.check.rules import RULES
from rameau_queries.check.unmarked import problem_text

COMMONEST = "commonest faults"

_INCOMPLETE = "incomplete: "
_RULE = list(FINDINGS).index("rule")


def class_table(
    rubric: Rubric,
    results: Sequence[Result],
    problems: Sequence[Problem],
    unmarked: Mapping[str, str],
) -> Table:
    """Return a row for all that is `unmarked`, then for incomplete exercises, then for the rest."""
    lacks = _lacks(results)
    results = sorted(results, key=lambda result: result.piece not in lacks)
    faults = [Counter(row[_RULE] for row in result.rows) for result in results]
    columns: dict[str, Sequence[object]] = {"findings": [counts.total() for counts in faults]}
    if rubric.marks is not None:
        columns["mark"] = [result.mark for result in results]
    if rubric.costs is not None:
        columns["cost"] = [result.cost for result in results]
    counts = {rule: [each[rule] for each in faults] for rule in RULES}
    counts["labels_read"] = [result.labels for result in results]
    columns |= {name: values for name, values in counts.items() if any(values)}
    remarks = defaultdict(list, {piece: [lack] for piece, lack in lacks.items()})
    for problem in dict.fromkeys(problems):
        is_told = lacks.get(problem.piece or "") == f"{_INCOMPLETE}{problem.message}"
        if problem.piece and problem.severity != "note" and not is_told:
            remarks[problem.piece].append(problem_text(problem))
    rows = [(name, *[None] * len(columns), f"not marked: {why}") for name, why in unmarked.items()]
    for result, *values in zip(results, *columns.values(), strict=True):
        rows.append((result.piece, *values, "; ".join(remarks[result.piece]) or None))
    names = "piece", *columns, "problem"
    if not any(row[-1] for row in rows):
        names, rows = names[:-1], [row[:-1] for row in rows]
    chart = Chart("findings", ("piece",), axis="Findings", amount="findings", title="Part-writing")
    appendices = {COMMONEST: _commonest(faults)} if len(faults) > 1 and any(faults) else {}
    return Table(names, rows, appendices=appendices, chart=chart)


def _lacks(results: Sequence[Result]) -> dict[str, str]:
    """Return what each incomplete exercise lacks. That may be numerals, if most have them."""
    bare = [result.piece for result in results if not result.labels]
    odd = bare if 4 * len(bare) <= len(results) else []
    lacks = dict.fromkeys(odd, "only its voices are marked: unlike most, it has no numerals")
    return lacks | {each.piece: f"{_INCOMPLETE}{each.lack}" for each in results if each.lack}


def _commonest(faults: Sequence[Counter[str]]) -> Table:
    """Return how many pieces break each rule, the most first, and how often."""
    pieces = Counter(rule for counts in faults for rule in counts)
    totals = sum(faults, Counter[str]())
    order = sorted(
        (rule for rule in RULES if rule in pieces), key=lambda r: (-pieces[r], -totals[r])
    )
    rows = [(r, totals[r], pieces[r], round(100 * pieces[r] / len(faults), 1)) for r in order]
    return Table(("rule", "findings", "pieces", "percent"), rows)
