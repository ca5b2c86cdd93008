"""The start of the `rameau` command."""

import gc
import os
import sys

from rameau.base.memory import collect_seldom

_INTERRUPTED = 130


def main() -> None:
    """Exit with 0 when done, 1 if an input could not be used, and 2 after a wrong call."""
    collect_seldom()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # More only slow its small matrices.
    try:
        from rameau.cli import run

        sys.exit(run())
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    finally:
        gc.freeze()  # Or leaving would take a last look at every object.


if __name__ == "__main__":
    main()
