"""How a long run reports its progress, without knowing of the console."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

type Progress = Callable[[str, int], AbstractContextManager[Callable[[], None]]]
"""Given a label and a total, it yields a function to call after each unit of work."""


def silent(label: str, total: int) -> AbstractContextManager[Callable[[], None]]:
    return nullcontext(lambda: None)
