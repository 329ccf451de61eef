"""A proposal's edits, made in the specification all together or with one left out."""

from pathlib import Path
from typing import Any

from opspec_model import Model
from opspec_model.project.proposal import load_proposal
from opspec_model.sources.bikeshed.spec import Spec, source_digest, source_in
from opspec_model.sources.bikeshed.text import TextFile
from opspec_steps.read.placing import place


class Mending:
    """With every other edit made, what still goes wrong shows why one is needed."""

    def __init__(self, model: Model, proposal: str, upstream: Path) -> None:
        self.before = Spec.read(source_in(upstream))
        self.edits = load_proposal(proposal, model.definitions.spec_folders).edits
        self._placed = [
            [span for anchor in edit.anchors for span in place(self.before, anchor)] for edit in self.edits
        ]
        self.after = self.without(None)

    def without(self, index: int | None) -> Spec:
        made = [span for number, placed in enumerate(self._placed) if number != index for span in placed]
        text = self.before.file.text
        for span, new in sorted(made, key=lambda edit: edit.span)[::-1]:
            text = text[: span.start] + new + text[span.end :]
        return Spec(TextFile(self.before.file.path, text))

    def evidence(self, examples: list[list[dict[str, str]]]) -> dict[str, Any]:
        """`examples` has a list for each edit. None of it quotes the specification."""
        file, entries = self.before.file, []
        for edit, shown in zip(self.edits, examples, strict=True):
            anchors = reversed([anchor for anchor in edit.anchors if anchor.kind != "section"])
            lines = {
                anchor.name: file.at(place(self.before, anchor)[0].span.start).line for anchor in anchors
            }
            entries.append({"parts": edit.parts, "lines": [*reversed(lines.values())], "examples": shown})
        return {"specSha256": source_digest(file.text), "edits": entries}
