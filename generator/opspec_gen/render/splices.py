"""What a proposal's prose may call. Each public method is a splice.

Ops are given by name. With none, a splice shows those that the proposal adds or touches.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from opspec_gen.render import amendments, changed_idl, figures, idl, ledger
from opspec_gen.render.dialects import Bikeshed, Dialect
from opspec_gen.render.differences import ChangeWording, amending, is_only_for_tests
from opspec_gen.render.option_scripts import POLYFILL_CORE, option_script, options_with
from opspec_gen.render.plot import line_plot
from opspec_gen.render.prose import op_link
from opspec_gen.render.sections import Sections, blocks
from opspec_gen.render.tables import Tables
from opspec_model import Op
from opspec_model.changes.difference import Changes
from opspec_model.changes.kinds import Change
from opspec_model.definitions.snippets import snippet_of
from opspec_model.definitions.support import support_limits
from opspec_model.definitions.written import Accumulation
from opspec_model.errors import InputError, did_you_mean
from opspec_model.project.backends import COLUMNS
from opspec_model.sources.bikeshed.markup import Markup, listed

type Names = str | Iterable[str]


class Splices:
    """These splices work in Bikeshed and in Markdown alike."""

    def __init__(
        self,
        changes: Changes,
        dialect: Dialect,
        sections: Sections,
        uses: ledger.Ledger,
        backends: list[dict[str, Any]],
    ) -> None:
        self._changes, self._model, self._dialect = changes, changes.after, dialect
        self._sections, self._surface, self._uses, self._backends = sections, sections.surface, uses, backends
        self._tables = Tables(dialect, sections.prose)

    def idl(self, *ops: Names) -> Markup:
        parts = []
        if not ops:
            self._uses.record(ledger.IDL, self._amended({*self._surface.enums, *self._surface.options}))
            parts.append(changed_idl.changed_signatures(self._changes))
        for op in self._methods(ops, self._changes.new_ops):
            names = self._types_defined_with(op, ledger.IDL)
            self._uses.record(ledger.IDL, [op.name, *names])
            parts.append(idl.op_block(self._model, op, names))
        text = blocks(parts)
        printed = [text and self._dialect.code_block(text, "idl"), "" if ops else self._new_parents()]
        return _something(blocks(printed), "IDL")

    def amended_idl(self) -> Markup:
        text = changed_idl.amended(self._changes)
        if not text:
            raise InputError("this splice names nothing: the proposal changes no existing IDL; leave it out")
        return self.code_block(text, "idl")

    def change_table(self, caption: object = None) -> Markup:
        if not self._changes.items:
            raise InputError("this splice names nothing: the proposal changes no definition; leave it out")
        return self._change_table(self._changes.items, caption)

    def snippet(self, *ops: Names) -> Markup:
        own = [
            op
            for op in dict.fromkeys([*self._changes.new_ops, *self._changes.replaced])
            if op.definition.decomposition
        ]
        chosen = self._ops(ops, own)
        for op in chosen:
            if op.definition.decomposition is None:
                raise InputError(f"{op.name} has no decomposition")
        self._uses.record(ledger.SNIPPET, [op.name for op in chosen])
        return _something(blocks(map(self._snippet, chosen)), "decomposition")

    def description(self, op: str) -> Markup:
        text = self._op(op).definition.description
        return self._dialect.from_bikeshed(self._sections.prose.linked(text, {}, None))

    def formula(self, op: str) -> Markup:
        return self._dialect.code(self._op(op).definition.formula)

    def op_links(self, *ops: Names) -> Markup:
        return self._dialect.from_bikeshed(listed(map(op_link, self._ops(ops, self._changes.ops))))

    def coverage_table(self, *ops: Names, caption: object = None) -> Markup:
        chosen = self._methods(ops, [op for op in self._changes.ops if op.definition.accumulates])
        if plain := [op.name for op in chosen if not op.definition.accumulates]:
            raise InputError(f"{plain[0]} sums nothing: its definition has no 'accumulates'")
        return self._tables.coverage(chosen, caption)

    def tolerance_table(self, *ops: Names, caption: object = None) -> Markup:
        return self._tables.tolerances(self._ops(ops, self._changes.ops), caption)

    def support_limits_table(self, *ops: Names, caption: object = None) -> Markup:
        return self._tables.support_limits(self._methods(ops, self._changes.ops), caption)

    def support_limits_json(self, *ops: Names) -> Markup:
        limits = support_limits(self._model)
        chosen = {op.name: limits[op.name] for op in self._methods(ops, self._changes.ops)}
        return self._dialect.code_block(_compact_json(chosen), "json")

    def polyfill(self) -> Markup:
        if not (options := options_with(self._model, POLYFILL_CORE)):
            raise InputError("this splice needs an option with a polyfill; name its proposal in 'buildsOn'")
        return self._dialect.code_block(option_script(self._model, options[-1], POLYFILL_CORE))

    def backend_table(
        self, *names: Names, columns: Sequence[str] = tuple(COLUMNS), caption: object = None
    ) -> Markup:
        records = {record["backend"]: record for record in self._backends}
        chosen = _flat(names) if names else list(records)
        for name in chosen:
            if name not in records:
                raise InputError(f"there is no backend record '{name}'{did_you_mean(name, records)}")
        if not chosen:
            raise InputError("this splice names nothing: its list of backends is empty")
        return self._tables.backends([records[name] for name in chosen], list(columns), caption)

    def table(
        self, rows: Iterable[Any], columns: Any, caption: object = None, id: str | None = None
    ) -> Markup:
        return figures.data_table(self._dialect, rows, columns, caption, id)

    def code(self, text: object) -> Markup:
        return self._dialect.code(text)

    def code_block(self, source: str, language: str = "js") -> Markup:
        # As text: Bikeshed would take an IDL block for the proposal's own definitions.
        return self._dialect.code_block(str(source).strip("\n"), "webidl" if language == "idl" else language)

    def link(self, title: object, url: str) -> Markup:
        return self._dialect.link(title, url)

    def _change_table(self, items: list[Change], caption: object = None) -> Markup:
        self._uses.record(ledger.CHANGES, dict.fromkeys(change.owner for change in items))
        return ChangeWording(self._changes, self._dialect, self._sections.prose).table(items, caption)

    def _new_parents(self) -> Markup:
        if not (diff := changed_idl.new_parents(self._changes)):
            return Markup()
        lead = "These dictionaries gain the option from a new parent, and keep their own members:"
        return blocks([lead, self._dialect.code_block(diff, "diff")])

    def _snippet(self, op: Op) -> Markup:
        caveats = map(self._dialect.from_bikeshed, self._sections.caveats(op))
        return blocks([self._dialect.code_block(snippet_of(self._model, op).text), *caveats])

    @property
    def _accumulation(self) -> Accumulation:
        if self._model.accumulation is None:
            raise InputError("this splice needs the accumulator option; name its proposal in 'buildsOn'")
        return self._model.accumulation

    def _op(self, name: str) -> Op:
        defined = self._model.definitions.ops.get(name)
        if defined and (owner := defined.value.proposal) and owner not in self._model.proposals:
            raise InputError(f"{name} belongs to the proposal {owner}; name that in 'buildsOn'")
        return self._model.op(name)

    def _ops(self, names: Sequence[Names], default: list[Op]) -> list[Op]:
        return [self._op(name) for name in _flat(names)] if names else default

    def _methods(self, names: Sequence[Names], default: list[Op]) -> list[Op]:
        chosen = self._ops(names, [op for op in default if op.definition.method])
        if emulated := [op.name for op in chosen if not op.definition.method]:
            raise InputError(f"{emulated[0]} is not a method of the builder; it has only a decomposition")
        return chosen

    def _amended(self, among: Iterable[str]) -> list[str]:
        return amendments.amended_names(self._changes, set(among))

    def _types_defined_with(self, op: Op, part: str) -> list[str]:
        """Return a new op's own types. An existing op's are repeated once, less those of the API's core."""
        if op in self._changes.new_ops:
            return self._changes.introduced_by(op)
        core = {"MLOperandDataType", "MLOperatorOptions", *idl.shared_dictionaries(self._model)}
        names = self._surface.names_used_by(op)
        return [name for name in names if name not in core and not self._uses.has(part, name)]


class BikeshedSplices(Splices):
    """These splices define terms or draw, which Markdown cannot."""

    def changes(self, level: int = 2) -> Markup:
        """Return everything that the proposal changes, for prose that needs no say in the order."""
        changes = self._changes
        parts = [self._change_table(amending(changes))] if amending(changes) else []
        if tested := dict.fromkeys(change.owner for change in changes.items if is_only_for_tests(change)):
            parts.append(Markup(f"The tests of {listed(map(self.code, tested))} change too."))
        parts += (
            [Markup("The IDL that changes then reads:"), self.amended_idl()]
            if changed_idl.amended(changes)
            else []
        )
        parts += [
            self._dictionaries(
                [name for name in idl.shared_dictionaries(self._model) if name in changes.new_names]
            )
        ]
        parts += map(self.shared_algorithm, amendments.new_algorithms(changes))
        if gained := changed_idl.changed_signatures(changes):
            self._uses.record(ledger.IDL, self._amended({*self._surface.enums, *self._surface.options}))
            parts += [Bikeshed.code_block(gained, "idl"), self._amended_members()]
        parts.append(self._new_parents())
        parts += [self.support_limits_idl()] if self._amended(self._surface.limits) else []
        parts.append(self._changed_steps())
        emulated = [
            op for name, op in self._model.emulations.items() if name not in changes.renamed.emulations
        ]
        for op in dict.fromkeys([*changes.replaced, *emulated]):
            parts += (
                [self.snippet(op.name)] if op.definition.decomposition and op not in changes.new_ops else []
            )
        parts += [self.section(op.name, level=level) for op in changes.new_ops]
        return blocks(parts)

    def section(self, *ops: Names, level: int = 2) -> Markup:
        parts = []
        for op in self._methods(ops, self._changes.new_ops):
            names = self._types_defined_with(op, ledger.IDL)
            self._uses.record(ledger.IDL, [op.name, *names])
            self._uses.record(ledger.MEMBERS, names)
            for part in (ledger.ARGUMENTS, ledger.LIMITS, ledger.STEPS, ledger.SNIPPET):
                self._uses.record(part, [op.name])
            parts.append(self._sections.op_section(op, names, level))
        return _something(blocks(parts), "op")

    def members(self, *ops: Names) -> Markup:
        parts = [] if ops else [self._amended_members()]
        for op in self._methods(ops, self._changes.new_ops):
            names = [
                name for name in self._types_defined_with(op, ledger.MEMBERS) if name not in self._model.enums
            ]
            self._uses.record(ledger.MEMBERS, names)
            parts += [*map(self._sections.members, names), self._sections.support_member(op)]
        return _something(blocks(parts), "member")

    def arguments(self, *ops: Names) -> Markup:
        return _something(blocks(map(self._sections.arguments, self._recorded(ledger.ARGUMENTS, ops))), "op")

    def limits_table(self, *ops: Names) -> Markup:
        return _something(blocks(map(self._sections.limits_table, self._recorded(ledger.LIMITS, ops))), "op")

    def steps(self, *ops: Names) -> Markup:
        added = [] if ops else [self._changed_steps()]
        return _something(
            blocks([*added, *map(self._sections.steps, self._recorded(ledger.STEPS, ops))]), "step"
        )

    def support_limits_idl(self) -> Markup:
        names = self._amended(self._surface.limits)
        self._uses.record(ledger.IDL, names)
        self._uses.record(ledger.MEMBERS, names)
        text = _something(
            Markup(changed_idl.changed_limits(self._changes)), "support limit to an existing op"
        )
        return blocks(
            [Bikeshed.code_block(text, "idl"), amendments.member_lists(self._sections, self._changes, names)]
        )

    def shared_limits(self) -> Markup:
        new = [name for name in idl.shared_dictionaries(self._model) if name in self._changes.new_names]
        return _something(self._dictionaries(new), "shared option with support limits of its own")

    def shared_dictionaries(self, option: str) -> Markup:
        known = self._model.shared_options
        if option not in known:
            raise InputError(f"there is no shared option '{option}'{did_you_mean(option, known)}")
        names = idl.shared_dictionaries(self._model, option)
        return _something(self._dictionaries(names), f"dictionary for {option} alone")

    def shared_algorithm(self, option: str) -> Markup:
        known = [
            name for name, option in self._model.shared_options.items() if option.algorithm and option.checks
        ]
        if option not in known:
            raise InputError(
                f"there is no shared option '{option}' with an algorithm{did_you_mean(option, known)}"
            )
        self._uses.record(ledger.ALGORITHM, [option])
        return self._sections.option_algorithm(option)

    def accumulator_limits(self) -> Markup:
        return self.shared_dictionaries(self._accumulation.option)

    def accumulator_algorithm(self) -> Markup:
        return self.shared_algorithm(self._accumulation.option)

    def plot(self, x: Sequence[float], *lines: Mapping[str, Sequence[Any]], **options: Any) -> Markup:
        return line_plot(x, *lines, **options)

    def _snippet(self, op: Op) -> Markup:
        return self._sections.snippet(op)

    def _recorded(self, part: str, ops: Sequence[Names]) -> list[Op]:
        chosen = self._methods(ops, self._changes.new_ops)
        self._uses.record(part, [op.name for op in chosen])
        return chosen

    def _amended_members(self) -> Markup:
        names = self._amended(self._surface.options)
        self._uses.record(ledger.MEMBERS, names)
        return amendments.member_lists(self._sections, self._changes, names)

    def _dictionaries(self, names: list[str]) -> Markup:
        for part in (ledger.IDL, ledger.MEMBERS):
            self._uses.record(part, names)
        return blocks(
            part
            for name in names
            for part in (
                Bikeshed.code_block(idl.dictionary(self._model, name), "idl"),
                self._sections.members(name),
            )
        )

    def _changed_steps(self) -> Markup:
        """Print the changed steps after the changed tables, since steps link to those."""
        ops = [
            op
            for op in amendments.with_new_table(self._changes)
            if not self._uses.has(ledger.LIMITS, op.name)
        ]
        self._uses.record(ledger.LIMITS, [op.name for op in ops])
        self._uses.record(
            ledger.STEPS, [amendment.op.name for amendment in amendments.step_changes(self._changes)]
        )
        tables = map(self._sections.limits_table, ops)
        return blocks([*tables, amendments.changed_steps(self._sections, self._changes)])


def _flat(names: Sequence[Names]) -> list[str]:
    return [str(name) for group in names for name in ([group] if isinstance(group, str) else group)]


def _something(text: Markup, what: str) -> Markup:
    if not text:
        raise InputError(
            f"this splice names nothing: the proposal adds no {what}; name an op, or leave it out"
        )
    return text


def _compact_json(value: Any, depth: int = 0) -> str:
    """Print JSON with each list and range on one line."""
    if not isinstance(value, dict) or not any(isinstance(item, dict | list) for item in value.values()):
        return json.dumps(value)
    entries = (
        f"{'  ' * (depth + 1)}{json.dumps(key)}: {_compact_json(item, depth + 1)}"
        for key, item in value.items()
    )
    return "{\n" + ",\n".join(entries) + f"\n{'  ' * depth}}}"
