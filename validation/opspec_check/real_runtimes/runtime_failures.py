"""The failures on real runtimes that are known, each with its cause."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Literal

from opspec_model.sources.records import Record, validate
from opspec_model.sources.yaml_reader import read_yaml
from opspec_model.values.graph import Case

LIST = Path(__file__).with_suffix(".yaml")


class RuntimeFailure(Record):
    cause: str
    backends: list[str]
    device: str = "*"
    kernel: tuple[str, ...] = ()
    """The cases that fail by the runtime's own op, as `label_of` names them. `*` stands for any text."""
    decomposition: tuple[str, ...] = ()


class _List(Record):
    format: Literal[1]
    failures: list[RuntimeFailure]


@cache
def runtime_failures() -> list[RuntimeFailure]:
    return validate(_List, read_yaml(LIST)).failures


def label_of(case: Case) -> str:
    """An op's own cases are told apart only within the op."""
    return f"{case.ops[0]}: {case.name}" if case.origin == "definition" else case.name


def cause_of(backend: Mapping[str, str], via: str, label: str) -> str | None:
    """`backend` has the keys `name` and `device`."""
    for entry in runtime_failures():
        patterns = entry.kernel if via == "kernel" else entry.decomposition
        applies = backend["name"] in entry.backends and fnmatchcase(backend["device"], entry.device)
        if applies and any(fnmatchcase(label, pattern.replace("[", "[[]")) for pattern in patterns):
            return " ".join(entry.cause.split())
    return None
