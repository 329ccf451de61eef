"""Times whole commands, each in a new process, beside Bikeshed. It needs `wait4`, which Windows lacks."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from opspec_model.errors import InputError
from opspec_model.values.wording import columns

_REPEATS = 3
_OUTCOME = re.compile(rb"[\d:]+ (?:(built)|failed)")


@dataclass(frozen=True)
class Cost:
    seconds: float
    processorSeconds: float
    peakBytes: int
    """The peak is that of the largest process: the command or one of its workers."""


@dataclass(frozen=True)
class Timed:
    """A command to time. Its words follow `python -m`."""

    label: str
    words: tuple[object, ...]
    target: float | None = None
    """It may take so many times as long as Bikeshed."""
    worst_status: int = 0
    is_long: bool = False
    """A long command runs only once."""
    most_bytes: float = 1.5e9
    folder: Path | None = None
    is_server: bool = False
    """A server is stopped once it has built its first page."""

    def measure(self) -> Cost:
        if not hasattr(os, "wait4"):
            raise InputError("whole commands can be timed on Linux and macOS only")
        words = list(map(str, self.words))
        # An installed package has its bytecode, as Bikeshed has; a checkout gets it on the first run.
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
        with tempfile.TemporaryFile() as errors:
            start = time.perf_counter()
            with subprocess.Popen(
                [sys.executable, "-m", *words],
                cwd=self.folder,
                env=environment,
                stdout=subprocess.PIPE if self.is_server else subprocess.DEVNULL,
                stderr=errors,
            ) as process:
                if process.stdout:
                    outcome = next(filter(None, map(_OUTCOME.match, process.stdout)), None)
                    os.kill(process.pid, signal.SIGTERM if outcome and outcome[1] else signal.SIGKILL)
                _, status, usage = os.wait4(process.pid, 0)
                process.returncode = os.waitstatus_to_exitcode(status)
            seconds = time.perf_counter() - start
            if not 0 <= process.returncode <= self.worst_status:
                errors.seek(0)
                said = tuple(errors.read().decode(errors="replace").splitlines()[-5:])
                message = f"'{' '.join(words)}' ends with status {process.returncode}, so it cannot be timed"
                raise InputError(message, notes=said)
        unit = 1 if sys.platform == "darwin" else 1024
        return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit)


def bikeshed_on(source: Path, scratch: Path, what: str = "the specification") -> Timed:
    return Timed(
        f"Bikeshed on {what}", ("bikeshed", "--no-update", "--force", "spec", source, scratch / "b.html")
    )


def compared(bikeshed: Timed, commands: Mapping[str, Timed]) -> dict[str, Any]:
    """Take the best of a few runs of each. They take turns, so that a busy spell falls on all alike."""
    timed = {"bikeshed": bikeshed, **commands}
    runs: dict[str, list[Cost]] = {key: [] for key in timed}
    for turn in range(_REPEATS):
        for key in (key for key in timed if not (turn and timed[key].is_long)):
            runs[key].append(timed[key].measure())
    costs = {key: min(runs[key], key=lambda cost: cost.seconds) for key in timed}
    ratios = {key: cost.seconds / costs["bikeshed"].seconds for key, cost in costs.items()}
    targets = {key: command.target for key, command in commands.items() if command.target}
    missed = [
        key for key in targets if ratios[key] > targets[key] or costs[key].peakBytes > timed[key].most_bytes
    ]
    return {
        "labels": {key: command.label for key, command in timed.items()},
        "costs": {key: asdict(cost) for key, cost in costs.items()},
        "timesBikeshed": ratios,
        "targets": targets,
        "missed": missed,
        "meetsTargets": not missed,
    }


def report_of(result: dict[str, Any], needs: str = "--upstream, a clone of the specification") -> str:
    if not result:
        return f"Not run: it needs {needs}."
    rows = [["", "clock", "× Bikeshed", "target", "processor", "peak", ""]]
    rows += [
        [
            result["labels"][key],
            f"{cost['seconds']:.2f} s",
            f"{result['timesBikeshed'][key]:.2f}",
            str(result["targets"].get(key, "")),
            f"{cost['processorSeconds']:.2f} s",
            f"{cost['peakBytes'] / 1e6:.0f} MB",
            "NOT MET" if key in result["missed"] else "",
        ]
        for key, cost in result["costs"].items()
    ]
    return "\n".join(columns(rows))
