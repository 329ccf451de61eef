"""Times whole commands, each in a new process. It needs `wait4`, which Windows lacks."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from opspec_model.errors import InputError

_REPEATS = 3


@dataclass(frozen=True)
class Cost:
    seconds: float
    processorSeconds: float
    peakBytes: int
    """The peak is that of the largest process: the command or one of its workers."""


def measure(*words: object, worst_status: int = 0) -> Cost:
    if not hasattr(os, "wait4"):
        raise InputError("whole commands can be timed on Linux and macOS only")
    command = [sys.executable, "-m", *map(str, words)]
    # An installed package has its bytecode, as Bikeshed has; a checkout gets it on the first run.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    start = time.perf_counter()
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    seconds = time.perf_counter() - start
    if not 0 <= process.returncode <= worst_status:
        raise InputError(
            f"'{' '.join(command[2:])}' ends with status {process.returncode}, so it cannot be timed"
        )
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit)


def fastest(commands: Mapping[str, tuple[object, ...]], worst_status: int = 0) -> dict[str, Cost]:
    """Return the best of a few runs of each. They take turns, so that a busy spell falls on all alike."""
    rounds = [
        {key: measure(*words, worst_status=worst_status) for key, words in commands.items()}
        for _ in range(_REPEATS)
    ]
    return {key: min((costs[key] for costs in rounds), key=lambda cost: cost.seconds) for key in commands}


def table(costs: Mapping[str, Mapping[str, Any]], labels: Mapping[str, str]) -> Iterator[str]:
    """Yield each cost beside that of `bikeshed`."""
    yield f"{'':36}{'clock':>9}{'/Bikeshed':>10}{'processor':>11}{'/Bikeshed':>10}{'peak':>10}"
    for key in filter(costs.__contains__, labels):
        clock, processor = (
            f"{costs[key][name]:{width}.2f} s{costs[key][name] / costs['bikeshed'][name]:10.2f}"
            for name, width in (("seconds", 7), ("processorSeconds", 9))
        )
        yield f"{labels[key]:36}{clock}{processor}{costs[key]['peakBytes'] / 1e6:7.0f} MB"
