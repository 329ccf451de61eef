"""A proposal's `edits.yaml`: our words for places in the specification's own text."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from opspec_model.errors import InputError, Location
from opspec_model.sources.records import Record, validate
from opspec_model.sources.yaml_reader import read_yaml

EDITS_FILES = ("edits.yaml", "edits.yml")
GAP = "…"

Words = Annotated[str, Field(pattern=r"\S")]
Digest = Annotated[str, Field(pattern=r"^sha256-[0-9a-f]{8}$")]

_PARTS = ("function", "algorithm", "section")
_ACTIONS = ("replace", "above", "below")


class Spot(Record):
    """An anchor, which finds a place in the specification, and what to write there."""

    function: Words | None = None
    """The JavaScript function to look in, by name."""
    algorithm: Words | None = None
    """The algorithm to look in instead: `tile()` for a method, `create a pooling operation` for others."""
    section: Words | None = None
    """The section, by the id of its heading, in place of a function or an algorithm."""
    find: Words
    """A few tokens of the source. Spaces and line breaks do not count, and `…` skips any text."""
    follows: Words | None = None
    """The tokens directly before those, to tell the place from others. They stay."""
    precedes: Words | None = None
    """The tokens directly after those. They stay too."""
    times: Annotated[int, Field(ge=1, strict=True)] = 1
    """How many places match. Each is edited, and any other number is an error."""
    digest: Digest | None = None
    """A digest of the text found. Replacing text that `…` skips needs it, and `opspec propose` prints it."""
    replace: str | None = None
    """What takes the place of the text found. Further lines are indented like the line where it starts."""
    above: Words | None = None
    """New lines to go above the step, statement or paragraph that holds the text."""
    below: Words | None = None
    """New lines to go below it."""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if sum(getattr(self, key) is not None for key in _PARTS) > 1:
            raise ValueError("give only one of function, algorithm and section")
        if sum(getattr(self, key) is not None for key in _ACTIONS) != 1:
            raise ValueError("give one of replace, above and below; to delete, write replace: ''")
        if not all(piece.strip() for piece in self.find.split(GAP)):
            raise ValueError(f"find needs text on both sides of each {GAP}")
        return self

    @property
    def part(self) -> tuple[str, str] | None:
        """Its kind and its name."""
        return next(((key, getattr(self, key)) for key in _PARTS if getattr(self, key)), None)


class TextEdit(Spot):
    """One change, for one reason. Besides `why` and `also`, its keys are those of a spot."""

    why: Words
    """One sentence for the editors, in plain text with code in backticks."""
    also: list[Spot] = Field(default_factory=list)
    """Further places that change for this reason. One that names no part lies in that of the one before."""

    @model_validator(mode="after")
    def _has_part(self) -> Self:
        if self.part is None:
            raise ValueError("say where it is, with function, algorithm or section")
        return self


class EditsFile(Record):
    """`spec/NAME/edits.yaml`: edits to the specification's own text, which no definition holds."""

    format: Literal[1]
    """The version of this format."""
    edits: list[TextEdit]
    """Each is looked for in the text as it is before any of them is made."""


@dataclass(frozen=True)
class Anchor:
    """A spot, with the part that it lies in and the line of YAML that states it."""

    spot: Spot
    kind: str
    name: str
    at: Location


@dataclass(frozen=True)
class AnchoredEdit:
    why: str
    anchors: tuple[Anchor, ...]

    @property
    def parts(self) -> list[str]:
        """The functions and algorithms that it changes or, if there are none, the sections."""
        named = [f"{anchor.name}()" if anchor.kind == "function" else anchor.name for anchor in self._main]
        return list(dict.fromkeys(named))

    @property
    def _main(self) -> list[Anchor]:
        return [anchor for anchor in self.anchors if anchor.kind != "section"] or list(self.anchors)


def read_edits(folder: Path) -> list[AnchoredEdit]:
    """Read the edits of the proposal in a folder."""
    files = [file for name in EDITS_FILES for file in folder.glob(name, case_sensitive=False)]
    if len(files) > 1:
        raise InputError(f"{files[0].name} is beside it; a proposal has one edits file", Location(files[1]))
    edits = []
    for node in map(read_yaml, files):
        for index, edit in enumerate(validate(EditsFile, node).edits):
            entry, anchors = node.child("edits", index), list[Anchor]()
            places = [entry, *(entry.child("also", number) for number in range(len(edit.also)))]
            for spot, place in zip([edit, *edit.also], places, strict=True):
                kind, name = spot.part or (anchors[-1].kind, anchors[-1].name)
                anchors.append(Anchor(spot, kind, name, place.at("find")))
            edits.append(AnchoredEdit(" ".join(edit.why.split()), tuple(anchors)))
    return edits
