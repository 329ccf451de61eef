"""`opspec audit` of the real specification, beside Bikeshed on the same file."""

import tempfile
from pathlib import Path
from typing import Any

from opspec_evidence.bench._commands import Timed, bikeshed_on, compared, report_of
from opspec_model.files.text import read_text
from opspec_model.sources.bikeshed.spec import source_in

report = report_of


def run(upstream: Path | None = None) -> dict[str, Any]:
    if upstream is None:
        return {}
    source = source_in(upstream)
    with tempfile.TemporaryDirectory(prefix="opspec-") as name:
        edited = Path(name) / "index.bs"
        edited.write_text(read_text(source) + "\nA further sentence, about no op.\n", encoding="utf-8")
        against = ("opspec", "audit", edited, "--against", source)
        commands = {
            # The specification has faults, so its audit ends with status 1.
            "audit": Timed("The whole audit", ("opspec", "audit", source), 1.5, worst_status=1),
            "unchanged": Timed("An audit against a text with the same ops", against, 0.25),
        }
        return compared(bikeshed_on(source, Path(name)), commands)
