"""The entry point. It owns the process: garbage collection, the environment and the exit status."""

import gc
import os
import sys


def main() -> None:
    # Importing SymPy makes many objects and no garbage, so collecting meanwhile, or at exit, is wasted time.
    gc.set_threshold(400_000, 10, 100)
    # Jupyter names a Matplotlib backend that may not be installed here, and saving a picture needs none.
    os.environ.pop("MPLBACKEND", None)
    # Rich would take a width of 0 at its word, and print nothing.
    for size in ("COLUMNS", "LINES"):
        if not os.environ.get(size, "").strip("0"):
            os.environ.pop(size, None)
    from pgcalc.cli.app import run

    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)


if __name__ == "__main__":
    main()
