"""The definitions and the proposals that can be laid over them. It makes the model for any set of those."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from opspec_model.changes.overlay.apply import applied
from opspec_model.changes.overlay.conflicts import are_related, check_conflicts, conflict
from opspec_model.changes.overlay.file import Overlay, changes_file, read_overlay
from opspec_model.changes.overlay.leftovers import blamed, check_still_used
from opspec_model.changes.overlay.paths import rewritten
from opspec_model.definitions.consistency import check_model
from opspec_model.definitions.model import Model
from opspec_model.definitions.stated_types import data_types
from opspec_model.definitions.surface import surface_of
from opspec_model.definitions.written import Definitions
from opspec_model.errors import InputError, Location, did_you_mean
from opspec_model.project.proposal import check_folder_name, find_proposals, load_proposal
from opspec_model.sources.yaml_reader import YamlMapping
from opspec_model.values.data_types import DATA_TYPE_ENUM


class Catalog:
    def __init__(
        self, definitions: Definitions, spec_folders: Sequence[Path], bundled: Path | None = None
    ) -> None:
        """The proposals in the folder `bundled` lie under the others, as the bundled definitions do."""
        self._spec_folders = spec_folders
        self._written = replace(definitions, spec_folders=tuple(spec_folders))
        self._models: dict[frozenset[str], Model] = {}
        self._overlays: dict[str, Overlay] = {}
        self._manifests = find_proposals(spec_folders)
        folders = {
            entry.name: entry
            for folder in spec_folders
            for entry in sorted(folder.glob("[!.]*"))
            if entry.is_dir()
        }
        files = {name: changes_file(folder) or self._inherited(name) for name, folder in folders.items()}
        self._files = {name: file for name, file in files.items() if file}
        self._bundled = {name for name, file in self._files.items() if file.parent.parent == bundled}
        for name in sorted(self._bundled):
            self._overlays[name] = _fitted(self._overlay(name), self._written)
        for overlay in self._overlays.values():
            self._written.accumulation = applied(self._written, overlay).accumulation

    def _inherited(self, name: str) -> Path | None:
        """A folder that overrides another and has no changes file keeps the other's."""
        files = (changes_file(folder / name) for folder in reversed(self._spec_folders))
        return next(filter(None, files), None)

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset({*self._manifests, *self._files, *self._written.proposals})

    def everything(self, chosen: Iterable[str] = ()) -> Model:
        """Apply every proposal. If some are `chosen`, the project's other changes files are left out."""
        for name in chosen:
            if name not in self.names:
                hint = (
                    did_you_mean(name, self.names) or f"; there are {', '.join(sorted(self.names)) or 'none'}"
                )
                raise InputError(f"there is no proposal '{name}'{hint}")
        return self._with({*chosen} or self._files.keys() - self._bundled)

    def unchanged(self) -> Model:
        """Return the model with every proposal, but with none of the project's changes files."""
        return self._with(set())

    def _with(self, own: set[str]) -> Model:
        others = self._files.keys() - self._bundled - own
        applicable = {name for name in self._bundled if self._overlays[name].node.value}
        return self.model(frozenset((self._written.proposals - others) | applicable | own))

    def model(self, proposals: frozenset[str]) -> Model:
        """Return the model with those proposals, and those that they build on."""
        if proposals not in self._models:
            with_bases = proposals.union(*map(self._bases, proposals))
            self._models[proposals] = (
                self._made(proposals) if with_bases == proposals else self.model(with_bases)
            )
        return self._models[proposals]

    def _bases(self, name: str) -> tuple[str, ...]:
        if name in self._overlays:
            return self._overlays[name].builds_on
        has_changes = self._files.keys() - self._bundled
        return (
            load_proposal(name, self._spec_folders).builds_on
            if has_changes and name in self._manifests
            else ()
        )

    def _overlay(self, name: str) -> Overlay:
        if name not in self._overlays:
            check_folder_name(self._files[name].parent)
            self._overlays[name] = read_overlay(self._files[name], name, self._bases(name))
        return self._overlays[name]

    def _made(self, proposals: frozenset[str]) -> Model:
        overlays = self._in_order(proposals)
        own = [overlay for overlay in overlays if overlay.proposal not in self._bundled]
        if all(are_related(one, other) for one, other in pairwise(own)):
            return self._checked(overlays, proposals, is_repeat=False)
        for overlay in own:
            # Alone, a bad change gets its own error, and not that of a conflict.
            self.model(frozenset({overlay.proposal}))
        check_conflicts(own)
        try:
            return self._checked(overlays, proposals, is_repeat=True)
        except InputError as error:
            raise self._as_conflict(error, own, proposals) from None

    def _in_order(self, proposals: frozenset[str]) -> list[Overlay]:
        """Put each overlay after its bases. A rename comes late, to be carried through the rest."""
        overlays = {name: self._overlay(name) for name in sorted(proposals & self._files.keys())}
        ordered: dict[str, Overlay] = {}
        for overlay in sorted(
            overlays.values(),
            key=lambda overlay: (overlay.proposal not in self._bundled, self._renames(overlay)),
        ):
            for name in (*overlay.builds_on, overlay.proposal):
                if name in overlays:
                    ordered.setdefault(name, overlays[name])
        return list(ordered.values())

    def _renames(self, overlay: Overlay) -> bool:
        names = (name for name in (*overlay.builds_on, overlay.proposal) if name in self._files)
        return any(self._overlay(name).renames for name in names)

    def _checked(self, overlays: list[Overlay], proposals: frozenset[str], is_repeat: bool) -> Model:
        definitions, earlier = self._written, list[Overlay]()
        for overlay in overlays:
            definitions = applied(definitions, overlay, is_repeat and bool(earlier))
            if overlay.proposal in self._bundled:
                definitions.changed = {}
            else:
                earlier.append(overlay)
        for overlay in earlier if is_repeat else ():
            check_still_used(self._written, definitions, overlay)
        try:
            model = Model(definitions, proposals, self.model)
            check_model(model)
            if earlier:
                surface_of(model)
        except InputError as error:
            if earlier:
                # The definitions may be at fault without any change.
                self.model(proposals - {overlay.proposal for overlay in earlier} & self._written.proposals)
            raise blamed(error, definitions) from None
        return model

    def _as_conflict(self, error: InputError, own: list[Overlay], proposals: frozenset[str]) -> InputError:
        """Each holds alone, so find the first two that do not hold together."""
        for index, later in enumerate(own):
            for first in (earlier for earlier in own[:index] if not are_related(earlier, later)):
                pair = frozenset(
                    name for overlay in (first, later) for name in (*overlay.builds_on, overlay.proposal)
                )
                pair |= proposals & self._bundled
                try:
                    self._checked(self._in_order(pair), pair, is_repeat=True)
                except InputError as found:
                    one, other = (
                        (first, later)
                        if found.location and found.location.path == first.node.path
                        else (later, first)
                    )
                    at = found.location or one.node.at()
                    clash = conflict(one, at, other, _cause_in(other, one), found.message)
                    return InputError(clash.message, at, (*found.notes, *clash.notes))
        return error


def _cause_in(overlay: Overlay, other: Overlay) -> Location:
    """Return the entry that both name, or else the first."""
    paths = [(section, name) for section in overlay.node.value for name in overlay.entries(section)]
    common = [path for path in paths if path[1] in other.node.value.get(path[0], ())]
    return overlay.node.at(*next(iter(common or paths), ()))


def _fitted(overlay: Overlay, definitions: Definitions) -> Overlay:
    """Fit a bundled proposal to definitions that may be the user's own. It may edit `definitions`.

    They may lack some of its ops. They may also have an accumulator option, which then stands in for its own.
    """

    def known(ops: YamlMapping) -> YamlMapping:
        return ops.without(*(ops.keys() - definitions.ops.keys()))

    written = rewritten(overlay.node.value, ["sharedOptions.*.ops"], known, YamlMapping)
    accumulators = [
        option for option in written.get("sharedOptions", {}).values() if "accumulatorTypes" in option
    ]
    if accumulators and (own := definitions.accumulation):
        [option] = accumulators
        theirs = definitions.shared_options[own.option].node.value
        if "ops" not in theirs:
            definitions.rewrite(
                "sharedOptions", own.option, theirs.with_entry("ops", option["ops"], option.places["ops"])
            )
    types = set(data_types(definitions)) if DATA_TYPE_ENUM in definitions.enums else set()
    if any(
        definitions.accumulation or not types >= set(accumulator["accumulatorTypes"])
        for accumulator in accumulators
    ):
        written = YamlMapping()
    return replace(overlay, node=replace(overlay.node, value=written))
