"""A text that is edited in several passes, and knows which of its lines are still the first version's."""

from difflib import SequenceMatcher
from itertools import accumulate

from opspec_gen.patch.edits import SpecFile, split_lines
from opspec_model.errors import Location
from opspec_model.sources.bikeshed.text import Edit, Span


class Revision:
    def __init__(self, original: SpecFile) -> None:
        self.original = original
        self.file = SpecFile(original.path, original.text)
        self._origins: list[int | None] = list(range(len(split_lines(original.text))))

    def apply(self, edits: list[Edit]) -> None:
        self._origins = list(self._origins)
        for change in reversed(self.file.line_changes(edits)):
            self._origins[change.start : change.stop] = [None] * len(change.lines)
        self.file = SpecFile(self.file.path, self.file.patched(edits))

    def in_original(self, location: Location | None) -> Location | None:
        """A new line is placed at the line that it replaces or precedes."""
        if location is None or location.line is None or location.path != self.file.path:
            return location
        own, *earlier = [*reversed(self._origins[: location.line]), -1]
        index = own if own is not None else next(revision for revision in earlier if revision is not None) + 1
        return Location(location.path, index + 1)

    def edits(self) -> list[Edit]:
        """Return the edits of all passes as one set. A line that is back as it was is left alone."""
        old, new = split_lines(self.original.text), split_lines(self.file.text)
        starts = [0, *accumulate(map(len, old))]
        kept = [(origin, index) for index, origin in enumerate(self._origins) if origin is not None]
        edits, old_done, new_done = [], 0, 0
        for origin, index in [*kept, (len(old), len(new))]:
            gone, come = old[old_done:origin], new[new_done:index]
            steps = SequenceMatcher(None, gone, come, autojunk=False).get_opcodes() if gone or come else []
            edits += [
                Edit(Span(starts[old_done + i], starts[old_done + j]), "".join(come[k:m]))
                for action, i, j, k, m in steps
                if action != "equal"
            ]
            old_done, new_done = origin + 1, index + 1
        return edits
