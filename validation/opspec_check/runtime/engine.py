"""QuickJS, with limits, and what its exceptions say. The engine has no files, network, timers or modules."""

import re
from dataclasses import dataclass
from typing import Any

import quickjs

MAX_ENGINE_BYTES = 256 * 2**20
_MAX_STACK_BYTES = 2**19
_PARSED = "parsed"


def new_engine() -> Any:
    engine = quickjs.Context()
    engine.set_memory_limit(MAX_ENGINE_BYTES)
    engine.set_max_stack_size(_MAX_STACK_BYTES)
    return engine


@dataclass(frozen=True)
class Thrown:
    """An exception of JavaScript's. The engine hands it over as text."""

    message: str
    lines: tuple[int, ...]

    @classmethod
    def read(cls, error: Exception | str) -> "Thrown":
        lines = tuple(map(int, re.findall(r"<input>:(\d+)", str(error))))
        return cls(str(error).partition("\n")[0][:400], lines)

    @property
    def name(self) -> str:
        return self.message.partition(":")[0]

    @property
    def is_interruption(self) -> bool:
        return self.message == "InternalError: interrupted"

    @property
    def memory_fault(self) -> str | None:
        """Why the script was stopped, if its engine ran out of memory."""
        # With no memory left for an error object, the engine throws null.
        if (
            "out of memory" in self.message
            or self.message == "null"
            or self.message.startswith("(Failed obtaining")
        ):
            return f"it needs more than the limit of {MAX_ENGINE_BYTES // 2**20} MiB of memory"
        return None


def syntax_error(code: str, strict: bool = False) -> Thrown | None:
    """The engine parses a whole script before it runs its first statement, which here ends it."""
    try:
        new_engine().eval(("'use strict';" if strict else "") + f"throw '{_PARSED}';" + code)
    except (quickjs.JSException, ValueError) as error:
        thrown = Thrown.read(error)
    return None if thrown.message == _PARSED else thrown
