"""Where the command's process starts."""

import atexit
import gc
import os
import sys


def run() -> int:
    """Start quickly: a short command would spend a fifth of its time looking for plugins and garbage."""
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # There is a worker for each processor already, and numpy's idle threads would spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # Only now, since those settings bear on the imports.
    from opspec.cli import main

    return main()


if __name__ == "__main__":
    sys.exit(run())
