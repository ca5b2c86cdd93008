"""`rameau train`, `rameau evaluate` and `rameau agreement`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from rameau.analyzers.choosing import choose
from rameau.api import training
from rameau.base.options import after_colon, describe_options
from rameau.base.problems import Place, UsageError, counted
from rameau.cli import options
from rameau.cli.messages import say, short
from rameau.cli.output import Destination
from rameau.cli.overwrite import check_replaceable
from rameau.evaluation.metrics import LabelMeasure, Measure, Metric
from rameau.evaluation.reports import EXPERT_ERROR, By
from rameau.evaluation.scoring import Accept
from rameau.model.report import Report, options_text
from rameau.plugin.extensions import Writer
from rameau.plugin.registry import registry

Seed = Annotated[int, Option(metavar="N", min=0, max=2**32 - 1, help="For all that is random.")]
Harmony = Annotated[
    str | None,
    Option(
        "--source",
        metavar="NAME",
        help="For phrases, whose harmony they rest on: 'sheet', an analyzer or a model.",
    ),
]


def train(
    context: typer.Context,
    name: Annotated[
        str | None,
        Argument(metavar="NAME", help="The analyzer, with any options: tsui:hidden=30,epochs=500"),
    ] = None,
    scores: Annotated[
        list[str] | None, Argument(metavar="SCORES...", help="Scores that have answer sheets.")
    ] = None,
    output: Annotated[
        Path | None, options.output_option("The file to write: x.npz", "MODEL")
    ] = None,
    force: options.Force = False,
    fine_tune: Annotated[
        bool, Option("--fine-tune", help="Go on from the model that comes with the analyzer.")
    ] = False,
    model: Annotated[
        str | None, Option("--model", metavar="MODEL", help="Go on from this model.")
    ] = None,
    seed: Seed = 0,
    task: options.TaskName = None,
    source: Harmony = None,
    sheets: options.Sheets = None,
    analysts: options.Analysts = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    help: Annotated[bool, Option("--help", help="Show this, and the options of NAME.")] = False,
) -> None:
    """Train an analyzer on scores with answer sheets.

    --model MODEL then uses it in any command.
    """
    if help:
        if name:
            analyzer = choose([name], task=task)[0].analyzer.item
            heading = f"Its options, written {analyzer.name}:OPTION=VALUE,OPTION=VALUE:"
            about = describe_options(analyzer.help, heading, analyzer.options, after_colon)
            typer.echo(about + "\n")
        typer.echo(context.get_help())
        return
    if not (name and scores and output):
        hint = "write, for example, rameau train hmm chorales:1-10 -o mine.npz"
        raise UsageError("training needs an analyzer, some scores and -o", hint=hint)
    check_replaceable(output, lambda _: False, force)
    trained = training.train(
        name,
        scores,
        start=model or fine_tune,
        seed=seed,
        task=task,
        source=source,
        sheets=sheets,
        analysts=analysts or (),
        jobs=jobs,
        scheduler=scheduler,
    )
    trained.save(output, force=True)
    path, pieces = short(output.absolute()), counted(len(trained.pieces), "piece")
    say(f"{trained.analyzer} has learnt from {pieces}; use it with --model {path}")


def evaluate(
    context: typer.Context,
    scores: options.Scores,
    analyzers: Annotated[
        list[str] | None, options.analyzer_option("May be repeated. By default, all of the task.")
    ] = None,
    models: options.Models = None,
    task: options.TaskName = None,
    source: Harmony = None,
    metric: Annotated[
        Metric | None,
        Option(
            help="modern weighs by duration, with inversions. thesis counts segments, "
            "as Passos (2008) does, and is the default for chord names."
        ),
    ] = None,
    by: Annotated[
        By,
        Option(
            help="What a row is for. type gives precision, recall and F, "
            "and confusion a matrix of chord types."
        ),
    ] = "analyzer",
    measure: Annotated[
        Measure | None,
        Option(help="What the hits and the interval are of; by default, full, node or cadences."),
    ] = None,
    tolerance: Annotated[
        int,
        Option(
            metavar="N", min=0, help="Forgive a change of key that is N segments early or late."
        ),
    ] = 0,
    expert_error: Annotated[
        float, Option(metavar="P", help="How often a sheet is wrong, for the thesis's interval.")
    ] = EXPERT_ERROR,
    train_on: Annotated[
        list[str] | None,
        Option("--train", metavar="SCORES", help="Train on these first. May be repeated."),
    ] = None,
    folds: Annotated[int | None, Option(metavar="N", min=2, help="Cross-validate.")] = None,
    curve: Annotated[
        bool,
        Option("--curve", help="Train on more and more pieces: those of --train, or of the folds."),
    ] = False,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw that curve, as .svg, .png or .pdf.")
    ] = None,
    seed: Seed = 0,
    sheets: options.Sheets = None,
    sheet_files: options.SheetFiles = None,
    analysts: options.Analysts = None,
    accept: Annotated[
        Accept, Option(help="Which reading is right, where there are several sheets.")
    ] = "majority",
    grouped: Annotated[
        bool, Option("--grouped", help="Give analyzers of trees the analyst's grouping.")
    ] = False,
    format: options.Format = None,
    output: options.Output = None,
    force: options.Force = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Score analyzers against people's harmony, phrases and cadences, or time-span trees."""
    destination = Destination.of(format, output, "picture", force=force)
    plotting = _picture_at(plot, force) if plot else None
    if output:
        destination.check(output)
    # The other options are the parameters of `evaluation_report`, under the same names.
    handled = "scores", "curve", "plot", "format", "output", "force"
    settings = {
        name: x for name, x in context.params.items() if name not in handled and x is not None
    }
    report = training.evaluation_report(scores, curve=curve or bool(plot), **settings)
    destination.show(report, map(Path, models or ()))
    if plotting:
        plotting.save(report)


def _picture_at(path: Path, force: bool) -> Destination:
    suffixes = [s for w in registry().all(Writer) if w.item.picture for s in w.item.suffixes]
    if path.suffix.lower() not in suffixes:
        raise UsageError("this is no kind of picture", Place(path), f"use {', '.join(suffixes)}")
    destination = Destination.of(None, path, "picture", force=force)
    destination.check(path)
    return destination


def agreement(
    score: Annotated[str, Argument(metavar="SCORE", help="One score.")],
    sheet_files: Annotated[
        list[Path] | None,
        Argument(metavar="[SHEET]...", help="By default, every analyst's: x.fun, x-smith.fun."),
    ] = None,
    show: Annotated[
        Literal["labels", "pairs", "errors"] | None,
        Option(help="Only this table. By default all three, but in CSV and JSON the labels."),
    ] = None,
    metric: Annotated[
        Metric, Option(help="thesis ignores sevenths and inversions, and modern does not.")
    ] = "thesis",
    measure: Annotated[LabelMeasure, Option(help="What must be the same.")] = "full",
    sheets: options.Sheets = None,
    format: options.Format = None,
    output: options.Output = None,
    force: options.Force = False,
) -> None:
    """Compare analysts: their labels, the majority, each pair, and their error rate."""
    destination = Destination.of(format, output, "picture", force=force)
    files = sheet_files or ()
    table = training.agreement(score, *files, metric=metric, measure=measure, sheets=sheets)
    if show:
        shown = table.appendices.get(show, table)
        table = replace(shown, basis=table.basis, problems=table.problems, appendices={})
    asked = {"Score": score, "Options": options_text({"metric": metric, "measure": measure})}
    destination.show(Report(table, "Agreement between analysts", asked=asked))
