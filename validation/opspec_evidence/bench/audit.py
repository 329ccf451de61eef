"""`opspec audit` of the real specification, beside Bikeshed on the same file."""

import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

from opspec_evidence.bench._commands import fastest, table
from opspec_model.files.text import read_text

_TARGETS = {"audit": 1.5, "unchanged": 0.25}
_LABELS = {
    "bikeshed": "Bikeshed on the specification",
    "audit": "audit",
    "unchanged": "audit --against, no op changed",
}


def run(upstream: Path | None = None) -> dict[str, Any]:
    if upstream is None:
        return {}
    source = upstream / "index.bs" if upstream.is_dir() else upstream
    with tempfile.TemporaryDirectory(prefix="opspec-") as name:
        edited = Path(name) / "index.bs"
        edited.write_text(read_text(source) + "\nA further sentence, about no op.\n", encoding="utf-8")
        commands: dict[str, tuple[object, ...]] = {
            "bikeshed": ("bikeshed", "--no-update", "--force", "spec", source, Path(name) / "index.html"),
            "audit": ("opspec", "audit", source),
            "unchanged": ("opspec", "audit", edited, "--against", source),
        }
        # The specification has faults, so its audit ends with status 1.
        costs = fastest(commands, worst_status=1)
    ratios = {key: costs[key].seconds / costs["bikeshed"].seconds for key in _TARGETS}
    return {
        "costs": {key: asdict(cost) for key, cost in costs.items()},
        "timesBikeshed": ratios,
        "meetsTargets": all(ratios[key] <= target for key, target in _TARGETS.items()),
    }


def report(result: dict[str, Any]) -> str:
    if not result:
        return "Not run: it needs --upstream, a clone of the specification."
    verdict = "Both are met." if result["meetsTargets"] else "NOT MET."
    targets = "Targets by the clock: {audit} for the audit, and {unchanged} with no change.".format(
        **_TARGETS
    )
    return "\n".join([*table(result["costs"], _LABELS), f"{targets} {verdict}"])
