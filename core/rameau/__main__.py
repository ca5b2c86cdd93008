"""The start of the `rameau` command."""

import gc
import sys

_INTERRUPTED = 130


def main() -> None:
    """Exit with 0 when done, 1 if an input could not be used, and 2 after a wrong call."""
    # Most of a short command is importing, which makes no garbage that is worth looking for.
    gc.set_threshold(50_000)
    try:
        from rameau.cli import run

        sys.exit(run())
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    finally:
        gc.freeze()


if __name__ == "__main__":
    main()
