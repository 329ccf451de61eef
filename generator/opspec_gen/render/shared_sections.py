"""The section of a family of ops, such as the reductions."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator

from opspec_gen.render import idl
from opspec_gen.render.engine import render
from opspec_gen.render.prose import op_link
from opspec_gen.render.sections import Sections, blocks, heading
from opspec_model import Op
from opspec_model.sources.bikeshed import markup
from opspec_model.sources.bikeshed.markup import Markup, listed
from opspec_steps.print.families import SharedSteps, sharing
from opspec_steps.print.method import Steps, method_title


class SharedSection:
    """Ops that agree in their arguments, their limits or their steps have these printed once."""

    def __init__(self, sections: Sections, key: str, ops: list[Op]) -> None:
        self.sections, self.prose, self.ops = sections, sections.prose, ops
        entry = sections.model.definitions.sections[key]
        self.definition, self.node = entry.value, entry.node
        groups = _grouped(ops, lambda op: tuple(tuple(sections.limits_row(op, row)) for row in op.limits))
        self.tables = {self._table_id(group): group for group in groups}

    def text(self, new: Collection[str], level: int) -> Markup:
        """`new` names the enums and dictionaries to define here."""
        sections, ops, surface = self.sections, self.ops, self.sections.surface
        used = dict.fromkeys(name for op in ops for name in surface.names_used_by(op))
        defined = [name for name in used if name in new]
        description = self.prose.of_op(ops[0], self.definition.description, self.node.at("description"))
        signatures = _grouped(ops, _signature)
        return blocks(
            [
                f"{heading(self.definition.title, self.definition.heading_id, level)}\n{description}",
                markup.code_block(idl.ops_block(sections.model, ops, defined), "idl"),
                *(sections.members(name) for name in defined if name in surface.options),
                *(sections.arguments(*group, named=len(signatures) > 1) for group in signatures),
                self._kinds(),
                *(sections.limits_table(*group, id=id) for id, group in self.tables.items()),
                *(sections.members(name) for name in defined if name in surface.limits),
                sections.support_member(*ops),
                *self._steps(),
                sections.notes(ops[0], self.definition.notes, self.node),
                *(part for op in ops if not op.definition.heading_id for part in self._particulars(op)),
                *(self._subsection(op, level + 1) for op in ops if op.definition.heading_id),
            ]
        )

    def _table_id(self, group: list[Op]) -> str:
        words = [self.definition.operation.replace("-", "")]
        words += [op.name for op in group] if len(group) < len(self.ops) else []
        return markup.slug(" ".join(["tensor limits", *words]))

    def _kinds(self) -> Markup:
        items = [
            f"        - {op_link(op)}: {self.sections.description(op)} {self.prose.formula(op)}"
            for op in self.ops
        ]
        return Markup("\n".join(["<div>", "    **Operation types:**", *items, "</div>"]))

    def _steps(self) -> Iterator[str]:
        groups = sorted(sharing(self.prose.model, self.ops), key=len, reverse=True)
        for group in groups:
            if len(group) == 1:
                table = next(id for id, ops in self.tables.items() if group[0] in ops)
                yield self.sections.algorithm(
                    method_title(group[0]),
                    self.prose.steps(Steps(self.prose.model, group[0], table).whole(), group[0]),
                )
                continue
            name = self.definition.operation if group is groups[0] else "/".join(op.name for op in group)
            # In a link, Bikeshed would take a slash for the end of a scope.
            shared = SharedSteps(self.prose.model, group, name.replace("/", " or "))
            yield self.sections.algorithm(shared.title, self.prose.steps(shared.steps, group[0]))
            yield render(
                "methods.bs",
                title=Markup(f"The methods {listed(map(op_link, group))} run those steps as follows."),
                methods=[
                    (Markup(method_title(op)), list(map(Markup, self.prose.steps(shared.call(op)))))
                    for op in group
                ],
            )

    def _particulars(self, op: Op) -> list[str]:
        return [
            self.sections.notes(op, op.definition.notes, op.node),
            self.sections.examples(op),
            self.sections.snippet(op, formula=False) if op.definition.decomposition else "",
        ]

    def _subsection(self, op: Op, level: int) -> Markup:
        lead = f"{self.sections.description(op)} Its steps are in [[#{self.definition.heading_id}]]."
        return blocks(
            [f"{heading(op.name, op.definition.heading_id or '', level)}\n{lead}", *self._particulars(op)]
        )


def _signature(op: Op) -> Hashable:
    definition = op.definition
    arguments = tuple(
        (name, argument.type, argument.description) for name, argument in definition.arguments.items()
    )
    return arguments, op.options_dictionary, definition.returns, definition.result


def _grouped(ops: list[Op], key: Callable[[Op], Hashable]) -> list[list[Op]]:
    groups = defaultdict(list)
    for op in ops:
        groups[key(op)].append(op)
    return list(groups.values())
