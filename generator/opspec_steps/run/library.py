"""Follows the links of steps: to algorithms, to dictionaries and to tables of limits."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from opspec_model.sources.bikeshed.idl import IdlDefinition, IdlMember
from opspec_model.sources.bikeshed.spec import BUILDER, Spec
from opspec_model.sources.bikeshed.tables import LimitsTable
from opspec_model.values.data_types import DATA_TYPE_ENUM, UNDECLARED_TYPES
from opspec_model.values.idl_types import OPERAND
from opspec_model.values.wording import plural
from opspec_steps.conditions import Clause, clauses_in
from opspec_steps.infra import Breach, find_breaches
from opspec_steps.read.algorithms import Algorithm, algorithms_in
from opspec_steps.read.grammar import ParsedAlgorithm, parse_algorithm
from opspec_steps.read.interfaces import getters_in, slots_in, states_in, views_in
from opspec_steps.read.words import link_key
from opspec_steps.run.outcomes import Unread
from opspec_steps.tree import AutoLink, InvocationTerm, Statement, Term, statements_in, terms_in

CAST = link_key("cast")
"""The one algorithm that a text may define in prose."""

CAN_BUILD = AutoLink("can build", BUILDER)
EQUALITIES = (AutoLink("equal", "list"), AutoLink("equal", "MLOperandDescriptor"))
"""Steps compare two lists, or two descriptors, by these definitions if the text has them."""
CONSTRUCTOR = "constructor"
_CORE_METHODS = ("constructor", "input", "constant", "build")


@dataclass(eq=False)
class Routine:
    """An algorithm, with the file that it stands in."""

    algorithm: Algorithm
    spec: Spec

    @cached_property
    def parsed(self) -> ParsedAlgorithm:
        return parse_algorithm(self.algorithm)

    @cached_property
    def terms(self) -> list[tuple[Statement, Term]]:
        return [(step, term) for step in statements_in(self.parsed.body) for term in terms_in(step)]

    @cached_property
    def invocations(self) -> list[tuple[Statement, InvocationTerm]]:
        return [(step, term) for step, term in self.terms if isinstance(term, InvocationTerm)]

    @cached_property
    def clauses(self) -> list[Clause]:
        return list(clauses_in(self.parsed.body))

    @cached_property
    def breaches(self) -> list[Breach]:
        """There are none to report while a step is unread, since that step may declare a variable."""
        parameters = {parameter.name for parameter in self.algorithm.parameters}
        return [] if self.parsed.unread else find_breaches(self.parsed.body, parameters)

    def places_for(self, count: int) -> list[int] | None:
        """Return the parameters that take so many arguments. Optional ones are left out from the last."""
        parameters = self.algorithm.parameters
        optional = [index for index, parameter in enumerate(parameters) if parameter.is_optional]
        if not 0 <= (missing := len(parameters) - count) <= len(optional):
            return None
        return [index for index in range(len(parameters)) if index not in optional[len(optional) - missing :]]

    def arity_fault(self, count: int) -> str:
        names = [parameter.name for parameter in self.algorithm.parameters]
        takes = f"{plural(len(names), 'argument')} ({', '.join(names)})"
        return f'"{self.algorithm.names[0]}" takes {takes}, and is given {count}'

    @cached_property
    def sentences(self) -> dict[int, str]:
        return {step.line: step.text for step in self.algorithm.walk()}


class Method(NamedTuple):
    """One overload of a method, a constructor or an attribute's getter, with its steps if it has any."""

    interface: str
    member: IdlMember
    routine: Routine | None


class Library:
    def __init__(self, spec: Spec, fallback: Spec | None) -> None:
        self.spec, self.specs = spec, [spec, *filter(None, [fallback])]
        self._by_key: dict[Spec, dict[str, list[Routine]]] = {}
        self._overloads: dict[tuple[str, str], list[Method]] = {}
        self._own_tables: dict[str, list[LimitsTable]] = {}

    @cached_property
    def methods(self) -> dict[str, IdlMember]:
        """The ops. Of overloads, the one that gives operands."""
        members = self.spec.idl[BUILDER].members if BUILDER in self.spec.idl else {}
        return {
            name: max(overloads, key=lambda member: member.type in (OPERAND, f"sequence<{OPERAND}>"))
            for name, overloads in members.items()
            if name not in _CORE_METHODS and overloads[0].arguments is not None
        }

    @cached_property
    def core(self) -> dict[str, list[Method]]:
        """All else where a run can start: members such as `MLTensor.destroy`, and algorithms of no member."""
        members = {
            f"{interface}.{name}": self.overloads(interface, name)
            for interface, definition in self.spec.idl.items()
            if definition.kind == "interface"
            for name in definition.members
        }
        starts = (method.routine for overloads in members.values() for method in overloads if method.routine)
        reached = {routine for start in starts for routine in self.reached(start)}
        found = {
            name: overloads
            for name, overloads in members.items()
            if name.removeprefix(f"{BUILDER}.") not in self.methods
            and any(method.routine for method in overloads)
        }
        for routine in (routine for routine in self.routines if routine not in reached):
            # Prose has definitions in a sentence that no step uses. They need not be in the style of steps.
            is_prose = routine.algorithm.steps[0].role != "step" and routine.parsed.unread
            if not is_prose or routine in self._implied:
                found[_title(routine)] = [Method("", _as_member(routine), routine)]
        return found

    @cached_property
    def implied(self) -> list[str]:
        """The names in `core` of the definitions that steps rely on without invoking them."""
        return [title for title in map(_title, self._implied) if title in self.core]

    @cached_property
    def _implied(self) -> list[Routine]:
        return list(filter(None, map(self.defined, (CAN_BUILD, *EQUALITIES))))

    def returns_list(self, op: str) -> bool:
        return self.methods[op].type.startswith("sequence")

    def overloads(self, interface: str, name: str) -> list[Method]:
        if (interface, name) not in self._overloads:
            self._overloads[interface, name] = self._find_overloads(interface, name)
        return self._overloads[interface, name]

    def _find_overloads(self, interface: str, name: str) -> list[Method]:
        members = self.spec.idl[interface].members.get(name, []) if interface in self.spec.idl else []
        is_op = interface == BUILDER and name in self.methods
        return [
            Method(interface, member, self._steps_of(interface, member))
            for member in ([self.methods[name]] if is_op else members)
        ]

    def _steps_of(self, interface: str, member: IdlMember) -> Routine | None:
        """Of several overloads' steps, those with the most parameters of the right names are the member's."""
        key = interface if member.name == CONSTRUCTOR else member.name
        named = self._routines(self.spec).get(f"{key}." if member.arguments is None else f"{key}()", [])
        names = [argument.name for argument in member.arguments or ()]

        def distance(routine: Routine) -> tuple[int, int]:
            own = [parameter.name for parameter in routine.algorithm.parameters]
            return abs(len(own) - len(names)), len(set(own) - set(names))

        scopes = (interface, "") if interface == BUILDER else (interface,)
        return min(
            (routine for routine in named if routine.algorithm.scope in scopes), key=distance, default=None
        )

    def defined(self, link: AutoLink) -> Routine | None:
        """Return the text's own algorithm with exactly this name and scope."""
        named = self._routines(self.spec).get(link_key(link.target), [])
        return next((routine for routine in named if routine.algorithm.scope == link.scope), None)

    @cached_property
    def routines(self) -> list[Routine]:
        """Each algorithm of the text, and each sentence that defines a getter or a state."""
        return list(
            dict.fromkeys(routine for named in self._routines(self.spec).values() for routine in named)
        )

    @cached_property
    def slots(self) -> dict[str, dict[str, str]]:
        return slots_in(self.spec)

    def views(self, section: str) -> dict[str, str] | None:
        return views_in(self.spec, section)

    def linked(self, link: AutoLink, source: Routine) -> Routine | None:
        for spec in (source.spec, *self.specs):
            key = link.target if link.target.endswith("()") else link_key(link.target)
            if found := self._routines(spec).get(key):
                return max(found, key=lambda routine: routine.algorithm.scope == link.scope)
        return None

    def reached(self, start: Routine) -> list[Routine]:
        found, seen = [start], {start}
        for routine in found:
            for _, invocation in routine.invocations:
                if (callee := self.linked(invocation.link, routine)) and callee not in seen:
                    seen.add(callee)
                    found.append(callee)
        return found

    def unread(self, routine: Routine) -> Iterator[Unread]:
        for step in routine.parsed.unread:
            yield Unread(step.line, step.text, routine.spec.file.path)
        for statement, invocation in routine.invocations:
            if not self.linked(invocation.link, routine) and link_key(invocation.link.target) != CAST:
                yield Unread(statement.line, routine.sentences[statement.line], routine.spec.file.path)

    def definition(self, name: str) -> IdlDefinition | None:
        return next((spec.idl[name] for spec in self.specs if name in spec.idl), None)

    def ancestry(self, name: str | None) -> list[str]:
        """Return a dictionary and those that it inherits from. Empty for any other name."""
        names: list[str] = []
        while (
            name
            and name not in names
            and (definition := self.definition(name))
            and definition.kind == "dictionary"
        ):
            names.append(name)
            name = definition.inherits
        return names

    def members(self, dictionary: str) -> dict[str, IdlMember]:
        definitions = filter(None, map(self.definition, reversed(self.ancestry(dictionary))))
        return {
            name: overloads[-1]
            for definition in definitions
            for name, overloads in definition.members.items()
        }

    def enum(self, name: str) -> list[str] | None:
        return next((spec.enums[name] for spec in self.specs if name in spec.enums), None)

    @cached_property
    def data_types(self) -> list[str]:
        """The values of the text's MLOperandDataType, or the usual ones if it declares none."""
        return self.enum(DATA_TYPE_ENUM) or list(UNDECLARED_TYPES)

    def table(self, identifier: str | None, op: str) -> tuple[LimitsTable, Spec] | None:
        """Return the table with this id or, for None, the op's own."""
        if identifier is None:
            return (own, self.spec) if (own := self.own_table(op)) else None
        return next(
            ((table, spec) for spec in self.specs for table in spec.tables if table.id == identifier), None
        )

    def own_table(self, op: str) -> LimitsTable | None:
        """Return the table of limits that holds for an op."""
        return next(iter(self.own_tables(op)), None)

    def own_tables(self, op: str) -> list[LimitsTable]:
        """Return the tables that name the op, and those in its section. One that is both comes first."""
        if op not in self._own_tables:
            start = self.methods[op].span.start
            section = [section.span for section in self.spec.sections if section.span.holds(start)][-1:]
            scores = [
                ((op in table.ops) + any(span.holds(table.span.start) for span in section) / 2, table)
                for table in self.spec.tables
            ]
            named = any(score >= 1 for score, _ in scores)
            scores = [
                (score, table)
                for score, table in scores
                if score >= 1 or (score and not (named and table.ops))
            ]
            self._own_tables[op] = [table for _, table in sorted(scores, key=lambda entry: -entry[0])]
        return self._own_tables[op]

    def _routines(self, spec: Spec) -> dict[str, list[Routine]]:
        if spec not in self._by_key:
            by_key = self._by_key[spec] = {}
            keyed = [
                (algorithm, _keys_of(algorithm)) for algorithm in (*algorithms_in(spec), *states_in(spec))
            ]
            for algorithm, keys in (
                *keyed,
                *((getter, [f"{getter.names[0]}."]) for getter in getters_in(spec)),
            ):
                routine = Routine(algorithm, spec)
                for key in keys:
                    by_key.setdefault(key, []).append(routine)
        return self._by_key[spec]


def _keys_of(algorithm: Algorithm) -> list[str]:
    """A method's key ends in parentheses. So does a constructor's, which is named after its interface."""
    if algorithm.method or algorithm.names[0] == algorithm.scope:
        return [f"{algorithm.names[0]}()"]
    return list(map(link_key, algorithm.names))


def _title(routine: Routine) -> str:
    return "/".join(filter(None, (routine.algorithm.scope, routine.algorithm.names[0])))


def _as_member(routine: Routine) -> IdlMember:
    """Describe an algorithm that no IDL declares as if some did."""
    algorithm = routine.algorithm
    arguments = tuple(IdlMember(parameter.name, "", algorithm.span, 0) for parameter in algorithm.parameters)
    return IdlMember(algorithm.names[0], "", algorithm.span, 0, arguments=arguments)
