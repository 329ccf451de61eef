"""Refuses a command whose output would replace one of its inputs, before the command starts."""

import argparse
import os
from pathlib import Path

from opspec.project import Project
from opspec_model.errors import InputError, Location
from opspec_model.files.outputs import require_replaceable_json


class OutputFolder(Path):
    """The type of an argument that names a folder to write into. Any plain `Path` is an input."""


class OutputFile(Path):
    """The type of an argument that names a JSON file to generate."""


def refuse_overlaps(args: argparse.Namespace, project: Project) -> None:
    given = [
        item for value in vars(args).values() for item in (value if isinstance(value, list) else [value])
    ]
    paths = [path for path in given if isinstance(path, Path)]
    rewritten = args.baseline if getattr(args, "write_baseline", False) else None
    for output in paths:
        others = [path for path in paths if path is not output]
        if isinstance(output, OutputFolder):
            # A folder may lie in an input such as the specification's checkout, where it replaces nothing.
            _refuse_within(output, project.sources)
        elif isinstance(output, OutputFile) or output is rewritten:
            # A new file may join a folder of inputs.
            inputs = [path for path in (*others, *project.sources) if output.exists() or not path.is_dir()]
            _refuse_within(output, inputs)
        if isinstance(output, OutputFile):
            require_replaceable_json(output)


def _refuse_within(output: Path, inputs: list[Path]) -> None:
    real = Path(os.path.realpath(output))
    for source in inputs:
        if any(_is_same(place, source) for place in (real, *real.parents)):
            what = "an input" if _is_same(real, source) else f"among the inputs in {Location(source)}"
            raise InputError(f"is {what}, so it cannot be an output; nothing was written", Location(output))


def _is_same(real: Path, other: Path) -> bool:
    """Hard links, and names that differ only in case, may be one file too."""
    if real.exists() and other.exists():
        return real.samefile(other)
    return real == Path(os.path.realpath(other))
