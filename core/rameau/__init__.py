"""Rameau, a musicology query engine. Its public API is the names of `rameau.api.public`.

Plugins may also import `rameau.theory`, `rameau.reading` and `rameau.commands`.

>>> import rameau
>>> piece = rameau.read("chorales:130")
>>> analysis = rameau.analyze(piece)
>>> table = rameau.query("parallel-fifths", "chorales:1-10")
"""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rameau.api.public import *  # noqa: F403
else:
    from rameau.base.lazy import lazy_exports

    __getattr__, __dir__ = lazy_exports(__name__, f"{os.path.dirname(__file__)}/api/public.py")
