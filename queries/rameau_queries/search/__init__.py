"""`rameau search`. It reads the cached tables, so a new pattern needs no new analysis."""

from rameau import Command, hookimpl, lazy


@hookimpl
def rameau_commands() -> list[Command]:
    """Return `search`. It is open-ended, as a pattern may start with a minus, like an option."""
    run, answer = lazy(f"{__name__}.command:search"), lazy(f"{__name__}.asking:answer")
    return [Command("search", run, open_ended=True, answer=answer)]
