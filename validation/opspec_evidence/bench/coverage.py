"""`opspec coverage` of WPT, and the writing of a whole suite, beside Bikeshed on the same file."""

import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

from opspec_evidence.bench._commands import fastest, measure, table

_TARGETS = {"wpt": 2, "suite": 20}
_LABELS = {
    "bikeshed": "Bikeshed on the specification",
    "wpt": "The coverage of WPT",
    "oneOp": "The coverage of conv2d by WPT",
    "missing": "Writing what WPT lacks",
    "suite": "Writing the whole suite",
}


def run(upstream: Path | None = None, wpt: Path | None = None) -> dict[str, Any]:
    if upstream is None or wpt is None:
        return {}
    source = upstream / "index.bs" if upstream.is_dir() else upstream
    coverage = ("opspec", "coverage", source)
    with tempfile.TemporaryDirectory(prefix="opspec-") as name:
        costs = fastest(
            {
                "bikeshed": ("bikeshed", "--no-update", "--force", "spec", source, Path(name, "index.html")),
                "wpt": (*coverage, "--wpt", wpt),
                "oneOp": (*coverage, "--wpt", wpt, "--op", "conv2d"),
            }
        )
        costs["missing"] = measure(*coverage, "--wpt", wpt, "--out", Path(name, "missing"))
        costs["suite"] = measure(*coverage, "--out", Path(name, "suite"))
    missed = [key for key in _TARGETS if costs[key].seconds > _TARGETS[key] * costs["bikeshed"].seconds]
    return {
        "costs": {key: asdict(cost) for key, cost in costs.items()},
        "labels": _LABELS,
        "missed": missed,
        "meetsTargets": not missed,
    }


def report(result: dict[str, Any]) -> str:
    if not result:
        return "Not run: it needs --upstream, a clone of the specification, and --wpt."
    verdict = f"NOT MET: {', '.join(result['missed'])}." if result["missed"] else "Both are met."
    targets = f"Targets by the clock: {_TARGETS['wpt']} for WPT, {_TARGETS['suite']} for the whole suite."
    return "\n".join([*table(result["costs"], _LABELS), f"{targets} {verdict}"])
