"""Runs a proposal's templates within limits of time and memory, and says where one went wrong."""

import math
import signal
import sys
import time
import traceback
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from pathlib import Path

from jinja2 import TemplateSyntaxError

from opspec_model.errors import InputError, Location
from opspec_model.workers.pool import Stopped, isolated

MAX_TEMPLATE_SECONDS = 10
MAX_TEMPLATE_BYTES = 2**30
_PATIENCE = 6
"""A template may wait this many times its processor time. Every system can enforce that."""


def confined[Result](render: Callable[[], Result], template: Path) -> Result:
    """Return what `render` gives in a worker process. Raises InputError if it passes a limit."""
    seconds = MAX_TEMPLATE_SECONDS

    def work() -> Result:
        with _limited(seconds):
            return render()

    result = isolated(work, patience=seconds * _PATIENCE)
    if isinstance(result, Stopped):
        raise InputError(
            f"its splices were stopped, past the limit of {seconds} s or that of memory", Location(template)
        )
    return result


def cause_of(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return f"there is not enough memory for this splice; the limit is {MAX_TEMPLATE_BYTES // 2**20:,} MiB"
    if isinstance(error, RecursionError):
        return "this includes or calls itself without end"
    return getattr(error, "message", None) or str(error) or type(error).__name__


@contextmanager
def located(
    start: Location, files: Container[str], explain: Callable[[Exception], str] = cause_of
) -> Iterator[None]:
    """Whatever goes wrong under a template is its author's to mend, so it gets a line in one of `files`."""
    try:
        yield
    except TemplateSyntaxError as error:
        raise InputError(explain(error), Location(Path(error.filename or start.path), error.lineno)) from None
    except Exception as error:
        if isinstance(error, InputError) and error.location:
            raise
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in files]
        location = Location(Path(frames[-1].filename), frames[-1].lineno) if frames else start
        raise InputError(explain(error), location) from None


@contextmanager
def _limited(seconds: float) -> Iterator[None]:
    """These limits raise an exception inside the template, which then tells the line that was running."""
    if sys.platform != "linux":
        yield
        return
    import resource

    def stop(*_: object) -> None:
        raise TimeoutError(f"this splice passes the limit of {seconds} s")

    soft, hard = resource.getrlimit(resource.RLIMIT_AS)
    allowed = (
        int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + MAX_TEMPLATE_BYTES
    )
    resource.setrlimit(resource.RLIMIT_AS, (allowed if soft < 0 else min(allowed, soft), hard))
    # One long operation, such as a huge power, never lets that exception in. The system then ends it.
    processor_limits = resource.getrlimit(resource.RLIMIT_CPU)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if processor_limits[0] < 0:
        resource.setrlimit(resource.RLIMIT_CPU, (math.ceil(time.process_time() + seconds) + 1, -1))
    signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        resource.setrlimit(resource.RLIMIT_CPU, processor_limits)
        resource.setrlimit(resource.RLIMIT_AS, (soft, hard))
