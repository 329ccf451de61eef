"""What is asked of a real runtime, and what it answers."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

from opspec_model.values.data_types import Array

FALLS_BACK = "would fall back to the CPU"
OUTSIDE_LIMITS = "is outside the browser's opSupportLimits()"
SECONDS_A_CASE = 60


class Refused(Exception):
    """The backend cannot run this graph, or not wholly on its device."""


class Crashed(Refused):
    """The backend died or hung on this graph."""


@dataclass(frozen=True)
class Identity:
    version: str
    device: str
    driver: str
    note: str | None = None

    def as_data(self, name: str) -> dict[str, str]:
        return {"name": name} | {key: value for key, value in asdict(self).items() if value}

    def __str__(self) -> str:
        return f"version {self.version}; {self.device}; {self.driver}"


@dataclass(frozen=True)
class OnnxRequest:
    model: bytes | Path
    """A path lets the runtime read external data."""
    feeds: dict[str, Array]
    allow_fallback: bool = False
    """Whether nodes that the device lacks may run on the CPU."""
    as_written: bool = False
    """Whether to forbid, as far as the runtime allows, fusing nodes and lowering their precision."""
    timed_runs: int = 0
    """How many follow the first, which gives the outputs and warms the runtime up."""
    threads: int = 1
    """0 leaves it to the runtime. The order of a sum may then depend on the number of cores."""


@dataclass(frozen=True)
class OnnxAnswer:
    outputs: dict[str, Array]
    seconds: tuple[float, ...] = ()
    fell_back: tuple[tuple[str, str], ...] = ()
    """The name and the ONNX op of each node that ran on the CPU, and not on the device."""


def timed(run: Callable[[], object], count: int) -> tuple[float, ...]:
    def once() -> float:
        start = time.perf_counter()
        run()
        return time.perf_counter() - start

    return tuple(once() for _ in range(count))
