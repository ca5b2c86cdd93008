"""`rameau serve`: a page on the user's own machine."""

from rameau import Command, hookimpl, lazy


@hookimpl
def rameau_commands() -> list[Command]:
    return [Command("serve", lazy(f"{__name__}.command:serve"))]
