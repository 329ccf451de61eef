"""Every command, on a small and a large made-up input and at ten times that, beside Bikeshed.

The size of an input counts the ops that a proposal adds. For each of them, the other inputs gain 100 cases,
10 layers of a model, 10 files of WPT and 100 values to explain.
"""

import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from opspec_evidence.bench import _made_up
from opspec_evidence.bench._commands import Timed, bikeshed_on, compared
from opspec_model.files.text import read_text, write_text
from opspec_model.sources.bikeshed.spec import source_in
from opspec_model.values.wording import columns

_SIZES = (1, 10, 100)
_GROWTH_TARGET = 12
_BACKEND = "onnxruntime-cpu"


def run(upstream: Path | None = None, sizes: Sequence[int] = _SIZES) -> dict[str, Any]:
    if upstream is None:
        return {}
    source, rows = source_in(upstream.resolve()), dict[str, list[float]]()
    with tempfile.TemporaryDirectory(prefix="opspec-") as name:
        bikeshed = compared(bikeshed_on(source, Path(name)), {})["costs"]["bikeshed"]["seconds"]
        for size in sizes:
            commands = _commands(Path(name, str(size)), size, source)
            for command in commands + (_without_input(Path(name)) if size == sizes[0] else []):
                rows.setdefault(command.label, []).append(command.measure().seconds)
    growth = max(times[-1] / times[-2] for times in rows.values() if len(times) > 1)
    return {
        "sizes": list(sizes),
        "bikeshedSeconds": bikeshed,
        "rows": [
            {"command": label, "seconds": times, "timesBikeshed": [time / bikeshed for time in times]}
            for label, times in rows.items()
        ],
        "growth": growth,
        "meetsTargets": growth <= _GROWTH_TARGET,
    }


def _commands(folder: Path, size: int, source: Path) -> list[Timed]:
    project, edited, proposal = folder / "project", folder / "index.bs", _made_up.PROPOSAL
    ops = _made_up.write_project(project, size)
    _made_up.write_cases(folder / "cases.json", 100 * size)
    _made_up.write_model(folder, 10 * size)
    _made_up.write_repository(folder / "wpt", 10 * size)

    def opspec(command: str, *words: object, where: Path = project, status: int = 0) -> Timed:
        return Timed(command, ("opspec", command, *words), worst_status=status, folder=where)

    # The commands that read a specification get the real one, with the proposal's ops in it.
    write_text(edited, read_text(source))
    propose = opspec("propose", proposal, "--upstream", source.parent, "--out", folder / "kit")
    replace(propose, words=(*propose.words, "--no-check")).measure()
    subprocess.run(["git", "apply", "kit/spec.patch"], cwd=folder, check=True, capture_output=True)
    opspec("init", "importer", where=folder).measure()
    return [
        opspec("check", *ops),
        opspec("build", proposal),
        propose,
        opspec("review", edited, "--base", source, "--accept", "all"),
        opspec("coverage", edited, *(f"--op={op}" for op in ops)),
        opspec("audit", edited, "--against", source),
        opspec("drift", edited, status=1),
        opspec("import", edited, "--proposal", "imported", where=folder / "importer"),
        opspec("explain", "softplus", ",".join(str(number / size) for number in range(100 * size))),
        replace(opspec("serve", proposal, "--port", 0), is_server=True),
        opspec("refresh"),
        opspec("run", folder / "cases.json"),
        opspec("wpt", "fetch", "--repository", (folder / "wpt").as_uri(), "--into", folder / "fetched"),
        opspec("model", "net.onnx", "--inputs", "net.npz", "--backend", _BACKEND, where=folder),
        opspec("site"),
        opspec("new", "op", "oneMore"),
    ]


def _without_input(folder: Path) -> list[Timed]:
    calls = (("init", "new"), ("schema",), ("probe", _BACKEND), ("experiment", "layernorm"))
    return [Timed(words[0], ("opspec", *words), folder=folder) for words in calls]


def report(result: dict[str, Any]) -> str:
    if not result:
        return "Not run: it needs --upstream, a clone of the specification."
    rows = [["× Bikeshed, at the size", *map(str, result["sizes"])]]
    for row in result["rows"]:
        ratios = [f"{ratio:.2f}" for ratio in row["timesBikeshed"]]
        rows.append([row["command"], *ratios, *[""] * (len(result["sizes"]) - len(ratios))])
    return "\n".join(
        [
            *columns(rows),
            f"Bikeshed takes {result['bikeshedSeconds']:.2f} s on the specification.",
            f"The last size takes at most {result['growth']:.1f} times as long as the one before. "
            f"The target is {_GROWTH_TARGET}.",
        ]
    )
