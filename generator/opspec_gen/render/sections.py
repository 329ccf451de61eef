"""The parts of an op's section, as Bikeshed source in the style of the WebNN spec."""

import re
from collections.abc import Callable, Collection, Iterable

from opspec_gen.render import idl
from opspec_gen.render.engine import render
from opspec_gen.render.examples import examples_of, script_of
from opspec_gen.render.prose import Prose, op_link, signature
from opspec_model import Model, Op, Ranks
from opspec_model.definitions.caveats import caveat_prose
from opspec_model.definitions.snippets import snippet_of
from opspec_model.definitions.surface import ALL_LIMITS, surface_of
from opspec_model.errors import Location
from opspec_model.sources.bikeshed import markup
from opspec_model.sources.bikeshed.markup import Markup, idl_link, listed
from opspec_model.sources.yaml_reader import Node
from opspec_model.values.idl_types import IdlType
from opspec_steps.print.method import Steps, method_title, table_id
from opspec_steps.print.shared_options import option_algorithm
from opspec_steps.print.stringifier import excusing_unused


def blocks(parts: Iterable[str]) -> Markup:
    return Markup("\n\n".join(filter(None, parts)))


def heading(title: str, id: str, level: int) -> Markup:
    hashes = "#" * level
    return Markup(f"{hashes} {markup.text(title)} {hashes} {{#{id}}}")


class Sections:
    """With `upstream`, the text is for the spec itself: it uses the spec's macros and passes its lint."""

    def __init__(
        self, model: Model, upstream: bool = True, mark: Callable[[Location], str] | None = None
    ) -> None:
        self.model, self.surface, self.upstream = model, surface_of(model), upstream
        self.prose = Prose(model, upstream, mark)

    def op_section(
        self, op: Op, new: Collection[str] = (), level: int = 3, snippet: str | None = None
    ) -> Markup:
        """`new` names the enums and dictionaries to define here. `snippet` stands in for the op's note."""
        if snippet is None and op.definition.decomposition:
            snippet = self.snippet(op, formula=False)
        defined = [name for name in self.surface.names_used_by(op) if name in new]
        id = op.definition.heading_id or f"api-mlgraphbuilder-{op.name.lower()}"
        return blocks(
            [
                f"{heading(op.name, id, level)}\n"
                f"{self.description(op)} The calculation follows the expression {self.prose.formula(op)}.",
                markup.code_block(idl.op_block(self.model, op, defined), "idl"),
                *(self.members(name) for name in defined if name in self.surface.options),
                self.arguments(op),
                self.accumulated_values(op),
                self.limits_table(op),
                *(self.members(name) for name in defined if name in self.surface.limits),
                self.support_member(op),
                self.steps(op),
                self.notes(op, op.definition.notes, op.node),
                self.examples(op),
                snippet or "",
            ]
        )

    def description(self, op: Op) -> Markup:
        return self.prose.of_op(op, op.definition.description, op.node.at("description"))

    def notes(self, op: Op, notes: list[str], node: Node) -> Markup:
        """Print the notes of an op, or of the section that it shares."""
        texts = [self.prose.of_op(op, note, node.at("notes", index)) for index, note in enumerate(notes)]
        return blocks(f'<div class="note">\n  {text}\n</div>' for text in texts)

    def examples(self, op: Op) -> Markup:
        """Return the cases that are marked as examples, so each has been run."""
        examples = [
            (_sentence(case.name, op), markup.code_block(script_of(op, case))) for case in examples_of(op)
        ]
        return render("examples.bs", op=op_link(op), examples=examples) if examples else Markup()

    def member_entry(self, dictionary: str, name: str) -> Markup:
        return Markup(f": <dfn>{name}</dfn>\n:: {self.prose.of_member(dictionary, name)}")

    def members(self, dictionary: str, names: Iterable[str] | None = None) -> Markup:
        """Return a dictionary's own members, or only `names`, as those that it gains."""
        chosen = self.surface.dictionaries[dictionary].members if names is None else names
        entries = [self.member_entry(dictionary, name) for name in chosen]
        verb = "has" if names is None else "gains"
        lead = f"{idl_link(dictionary)} {verb} the following member{'s' if len(entries) > 1 else ''}:"
        return _member_list(lead, dictionary, entries)

    def support_member(self, *ops: Op) -> Markup:
        whose = f"member for {op_link(ops[0])}" if len(ops) == 1 else "members for these operators"
        entries = [
            Markup(f": <dfn>{op.name}</dfn>\n:: Support limits for operator {op_link(op)}.") for op in ops
        ]
        return _member_list(f"{idl_link(ALL_LIMITS)} has the following {whose}:", ALL_LIMITS, entries)

    def arguments(self, op: Op, *others: Op, named: bool = False) -> Markup:
        """`others` have the same arguments. With `named`, the list says whose they are."""
        result = op.definition.result
        arguments = [
            {
                "name": name,
                "type": Markup(f"an optional {idl_link(argument.type)}")
                if argument.optional
                else _type_phrase(argument.idl_type),
                "prose": self.prose.of_op(op, argument.prose, op.node.at("arguments", name)),
            }
            for name, argument in op.definition.arguments.items()
        ]
        return render(
            "arguments.bs",
            method=Markup(", ".join(map(signature, (op, *others)))),
            whose=named and listed(map(op_link, (op, *others))),
            result=result and self.prose.of_op(op, result, op.node.at("result")),
            arguments=arguments,
            options=idl_link(op.options_dictionary),
            sequence=op.returns_sequence,
        )

    def limits_table(self, op: Op, *others: Op, id: str | None = None) -> Markup:
        """`others` have the same limits. Operands link to the arguments of `op`."""
        return render(
            "limits.bs",
            id=id or table_id(op),
            method=Markup(signature(op)),
            op=Markup("/".join(map(op_link, (op, *others)))),
            rows=[self.limits_row(op, name) for name in op.limits],
        )

    def limits_row(self, op: Op, name: str) -> list[Markup]:
        row = op.limits[name]
        if row.same_type_as:
            types = f"[=/same type as|same as=] {self._operand(op, row.same_type_as)}"
        else:
            types = "[=/any data type|any=]" if row.is_any_type else _types(row.types)
        if row.same_rank_as:
            ranks = f"[=/same rank as|same as=] {self._operand(op, row.same_rank_as)}"
        else:
            ranks = ("N" if row.ranks == Ranks() else str(row.ranks)).replace("N", "[=/any rank|N=]")
        cells = [self._operand(op, name), types, _types(row.required_types), ranks, str(row.required_ranks)]
        return [Markup(cell) for cell in cells]

    def steps(self, op: Op) -> Markup:
        return self.algorithm(method_title(op), self.prose.steps(Steps(self.model, op).whole(), op))

    def option_algorithm(self, option: str) -> Markup:
        title, body = option_algorithm(self.model, option)
        title, *steps = excusing_unused([title, *self.prose.steps(body)], ())
        return self.algorithm(title, steps)

    def algorithm(self, title: str, steps: list[str], name: str | None = None) -> Markup:
        return render("algorithm.bs", title=Markup(title), steps=list(map(Markup, steps)), name=name)

    def snippet(self, op: Op, formula: bool = True) -> Markup:
        return render(
            "snippet.bs",
            upstream=self.upstream,
            op=op_link(op),
            formula=self.prose.formula(op) if formula else None,
            code=markup.code_block(snippet_of(self.model, op).text),
            caveats=self.caveats(op),
        )

    def caveats(self, op: Op) -> list[Markup]:
        return [
            Markup(
                f"For {markup.data_types(caveat.data_types)} input: "
                + self.prose.of_op(op, caveat_prose(op, caveat), op.node.at("caveats", index, "text"))
            )
            for index, caveat in enumerate(op.definition.caveats)
        ]

    def accumulated_values(self, op: Op) -> Markup:
        """Return a sentence, if the op has the accumulator option."""
        if not (self.model.accumulation and op.definition.accumulates):
            return Markup()
        covers = op.definition.accumulates.covers.rstrip().removesuffix(".")
        prose = self.prose.of_op(op, covers, op.node.at("accumulates", "covers"))
        return Markup(f"The [=accumulated values=] of {op_link(op)} are {prose}.")

    def _operand(self, op: Op, name: str) -> str:
        if name in op.definition.arguments:
            is_list = op.definition.arguments[name].idl_type.name == "sequence"
            return idl_link(name) + ("'s [=list/items=]" if is_list else "")
        if name in op.options:
            return self.prose.option_link(op.options_dictionary, name)
        return "*" + re.sub(r"output(\d+)", r"outputs[\1]", name) + "*"


def _member_list(lead: str, dictionary: str, entries: list[Markup]) -> Markup:
    return (
        render("members.bs", lead=Markup(lead), dictionary=dictionary, entries=entries)
        if entries
        else Markup()
    )


def _sentence(title: str, op: Op) -> str:
    """Give a title a capital, unless it starts with the name of an argument or an option."""
    return title if title.partition(" ")[0] in op.parameters else title[:1].upper() + title[1:]


def _types(names: Iterable[str]) -> str:
    return ", ".join(map(markup.data_type, names))


def _type_phrase(idl_type: IdlType) -> Markup:
    if idl_type.name == "union":
        return listed(map(_type_phrase, idl_type.parts), "or")
    if idl_type.name == "sequence":
        return Markup(f"[=sequence=]<{_type_link(idl_type.parts[0])}>")
    return Markup(f"{'an' if idl_type.name.startswith(('ML', 'un')) else 'a'} {idl_link(idl_type.name)}")


def _type_link(idl_type: IdlType) -> str:
    return _type_phrase(idl_type) if idl_type.parts else idl_link(idl_type.name)
