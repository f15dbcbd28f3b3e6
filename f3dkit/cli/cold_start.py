"""Sparing a short command Python's housekeeping for PyTorch's objects, which would take a quarter of its time."""

import atexit
import gc
import os
import sys
from collections.abc import Callable
from contextlib import suppress

_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000


def run_briskly(command: Callable[[], object]) -> None:
    """Collect garbage seldom, and end the process without freeing each object.

    Only for a command that closes its files and starts no processes: exit handlers from before this call are skipped.
    """
    statuses: list[int] = []

    @atexit.register  # and so it runs after those of all that the command imports
    def leave() -> None:
        with suppress(OSError, ValueError, AttributeError):  # Python's own exit deals with a closed or missing stream
            sys.stdout.flush()
            sys.stderr.flush()
            if statuses:
                os._exit(statuses[0])

    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    try:
        command()
    except SystemExit as end:
        if isinstance(end.code, int):
            statuses.append(end.code)
        raise
