"""The entry point. It owns the process: garbage collection, the output streams and the exit status."""

import gc
import sys


def main() -> None:
    # Importing SymPy makes many objects and no garbage, so collecting meanwhile, or at exit, is wasted time.
    gc.set_threshold(100_000, 10, 100)
    from pgcalc.cli.app import run

    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)


if __name__ == "__main__":
    main()
