"""The whole operator chapter, as one Bikeshed source that needs no other."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

from opspec_gen.render import idl, page
from opspec_gen.render.dialects import Bikeshed
from opspec_gen.render.engine import TEMPLATES, render
from opspec_gen.render.origins import Origins
from opspec_gen.render.prose import op_link
from opspec_gen.render.sections import Sections, blocks, heading
from opspec_gen.render.shared_algorithms import base_idl, shared_algorithms
from opspec_gen.render.shared_sections import SharedSection
from opspec_model import Model, Op
from opspec_model.definitions.snippets import Source
from opspec_model.errors import Diagnostic, Location
from opspec_model.sources.bikeshed import markup
from opspec_model.sources.bikeshed.markup import Markup
from opspec_model.values.data_types import DATA_TYPE_ENUM

CHAPTER = "operators"
"""The folder of the operator chapter in the output of a build."""

# An enum or a dictionary that fewer sections use is defined in the first of them.
_COMMON = 3


def ops_without_shapes(model: Model) -> list[Op]:
    """Return the ops that state no shape, whose steps could not say what they return."""
    return [op for op in model.ops.values() if not all(row.shape for row in op.outputs.values())]


def chapters_model(
    today: Model, proposals: Collection[str], is_asked_for: bool = False
) -> tuple[Model | None, list[Diagnostic]]:
    """Return the model if it can have a chapter, or else why not. A proposal of that name takes its place."""
    if CHAPTER in proposals:
        return None, []
    if not is_asked_for and (unfinished := ops_without_shapes(today)):
        op = unfinished[0]
        message = f"the operator chapter is left out, since {op.name} states no shape for its output"
        hint = f"give every output a 'shape', or ask for the chapter as it is: opspec build {CHAPTER}"
        return None, [Diagnostic(message, op.node.at("operands"), (hint,), "note")]
    return today, []


def chapter(model: Model) -> Source:
    origins = Origins()
    parts = _Chapter(Sections(model, upstream=False, mark=origins.mark)).parts()
    style = Markup((TEMPLATES / "page.css").read_text(encoding="utf-8").strip())
    start = Location(TEMPLATES / "chapter.bs")
    pieces = [Source.generated(render("chapter.bs", style=style), start)]
    pieces += [origins.resolve(f"\n{text}", place or start) for text, place in parts]
    return Source.join([*pieces, Source.generated(page.FOOT, start)])


class _Chapter:
    def __init__(self, sections: Sections) -> None:
        self.sections, self.model, self.surface = sections, sections.model, sections.surface
        by_title: dict[str, list[Op]] = defaultdict(list)
        for op in self.model.ops.values():
            key = op.definition.section
            by_title[self.model.definitions.sections[key].value.title if key else op.name].append(op)
        self.groups = [by_title[title] for title in sorted(by_title, key=str.lower)]
        users = Counter(name for group in self.groups for name in self._names_used_by(group))
        self.common = [name for name in sorted(users) if users[name] >= _COMMON and name != DATA_TYPE_ENUM]

    def parts(self) -> Iterator[tuple[str, Location | None]]:
        """Yield each part with the place that Bikeshed's messages about it should name."""
        yield self._categories(), None
        yield self._common_types(), None
        yield heading("Operators", "api-mlgraphbuilder", 1), None
        left = self.surface.names - {*self.common, DATA_TYPE_ENUM}
        for group in self.groups:
            first = group[0]
            if key := first.definition.section:
                yield SharedSection(self.sections, key, group).text(left, 2), first.node.at()
            else:
                yield self.sections.op_section(first, left, 2), first.node.at()
            left -= self._names_used_by(group)
        yield blocks([heading("Shared algorithms", "algorithms", 1), shared_algorithms(self.model)]), None
        if emulations := [op for op in self.model.emulations.values() if op.definition.decomposition]:
            lead = "These are no methods of {{MLGraphBuilder}}. A script can define them as follows."
            yield f"{heading('Operator emulation', 'emulation', 1)}\n{lead}", None
            yield from ((self._emulation(op), op.node.at()) for op in emulations)

    def _names_used_by(self, ops: list[Op]) -> set[str]:
        return {name for op in ops for name in self.surface.names_used_by(op)}

    def _categories(self) -> Markup:
        members = defaultdict(list)
        for op in self.model.ops.values():
            for category in op.definition.category or ["Other"]:
                members[category].append(op_link(op))
        rows = [[category, Markup(", ".join(links))] for category, links in sorted(members.items())]
        return blocks(
            [
                heading("Operators by category", "programming-model-operators", 1),
                "*This section is non-normative.* An operator may be in more than one category.",
                Bikeshed().table(["Category", "Operators"], rows, id="operators-table"),
            ]
        )

    def _common_types(self) -> Markup:
        enums = [idl.enum(self.model, name) for name in self.common if name in self.surface.enums]
        dictionaries = [name for name in self.common if name in self.surface.dictionaries]
        written = [*enums, *(idl.dictionary(self.model, name) for name in dictionaries)]
        return blocks(
            [
                heading("Common types", "types", 1),
                "Each operator is a method of {{MLGraphBuilder}}. They rest on this part of the API.",
                markup.code_block(base_idl(self.model), "idl"),
                "Many operators share these enums and dictionaries." if written else "",
                markup.code_block("\n\n".join(written), "idl") if written else "",
                *map(self.sections.members, dictionaries),
            ]
        )

    def _emulation(self, op: Op) -> Markup:
        title = heading(op.name, op.definition.heading_id or f"emulation-{op.name.lower()}", 2)
        return blocks(
            [
                f"{title}\n{self.sections.description(op)}",
                self.sections.notes(op, op.definition.notes, op.node),
                self.sections.examples(op),
                self.sections.snippet(op, formula=False),
            ]
        )
