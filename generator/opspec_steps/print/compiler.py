"""Turns terms into steps. A size is stated where it is first needed, after the checks that guard it."""

from collections import ChainMap
from collections.abc import Mapping, Sequence

from opspec_steps.print.expressions import terms
from opspec_steps.print.expressions.definition import OpTerms
from opspec_steps.print.expressions.facts import Facts
from opspec_steps.print.expressions.terms import FALSE, TRUE, JsTerm, negated
from opspec_steps.print.term_words import PATH, SENTENCE, SUM
from opspec_steps.print.variables import Variables, name_for
from opspec_steps.print.writer import Scope, StepWriter
from opspec_steps.tree import (
    AssignStep,
    EvaluateStep,
    JumpStep,
    LiteralTerm,
    Statement,
    Term,
    ThrowStep,
    VariableTerm,
    WhileStep,
    operation,
)

THROW = ThrowStep("TypeError")
NEW_LIST = operation("list", wording="new")


class StepCompiler(StepWriter):
    def __init__(
        self,
        op: OpTerms,
        enums: Mapping[str, Sequence[str]],
        names: dict[JsTerm, Term],
        variables: Variables,
    ) -> None:
        super().__init__(Scope([], ChainMap(names), Facts(op.op.inputs)), variables)
        self._op, self._enums = op, enums
        self.refusal: Statement = THROW
        """The step that follows when a requirement fails."""
        self.wanted_names: dict[JsTerm, str] = {}

    def require(self, condition: JsTerm) -> None:
        self._throw_if(self.scope.facts.simplified(negated(condition)))
        self.assume(condition)

    def _throw_if(self, condition: JsTerm) -> None:
        match condition:
            case JsTerm("or", alternatives):
                for alternative in alternatives:
                    self._throw_if(alternative)
            case JsTerm("and", ()):
                self.say(self.refusal)
            case JsTerm("and", (JsTerm("or", alternatives) as first, last)) if self._joinable(first) < len(
                alternatives
            ) and self.phrases.is_clause(last):
                for alternative in alternatives:
                    self._throw_if(terms.all_of(alternative, last))
            case JsTerm("and", parts):
                joined = 1 if parts[0].kind == "exists" else max(self._joinable(condition), 1)
                with self.branch(terms.all_of(*parts[:joined])):
                    self._throw_if(terms.all_of(*parts[joined:]))
            case JsTerm("if", (test, then, otherwise)):
                for taken in self._either(test):
                    self._throw_if(then if taken else otherwise)
            case JsTerm("some", (over, variable, body)) if not self.phrases.is_clause(condition):
                with self._loop(over, variable, body):
                    self._throw_if(body)
            case _:
                with self.branch(condition):
                    self.say(self.refusal)
        self.assume(negated(condition))

    def variable_for(self, term: JsTerm, wanted: str | None = None) -> Term:
        if term in self.scope.names:
            return self.scope.names[term]
        if term.kind in ("size", "layout"):
            with self._as_early_as_is_safe(term):
                self._state(term)
        else:
            name = self.variables.new(wanted or self.wanted_names.get(term) or name_for(term))
            self._assign(name, term)
            self.scope.names[term] = name
        return self.scope.names[term]

    def _state(self, size: JsTerm) -> None:
        definition = size.parts[0] if size.kind == "size" else size
        if definition.kind == "layout" and definition not in self.scope.names:
            self._unpack(*definition.parts)
        if size in self.scope.names:
            return
        with self.at(self._op.op.node.at("sizes", size.value)):
            definition = self.scope.facts.simplified(definition)
            if size in self.defaulted and definition.kind == "if" and self._is_short(definition.parts[2]):
                test, option, default = definition.parts
                value = self.phrases.value(default, SENTENCE)
                self.say_if(self.phrases.clause(negated(test)), AssignStep(self.scope.names[option], value))
                self.scope.names[size] = self.scope.names[option]
            else:
                name = self.variables.of_size(size.value)
                self._assign(name, definition)
                self.scope.names[size] = name

    def _is_short(self, value: JsTerm) -> bool:
        """Whether a sentence can have it, whether or not a condition in that sentence holds."""
        if self.phrases.tightness(value) == SENTENCE:
            return all(map(self._is_short, value.parts))
        return all(needed.kind in ("size", "layout") for needed in self._needs(value)) and self._is_safe(
            self._needs(value)
        )

    def _unpack(self, operand: JsTerm, layout: JsTerm, orders: JsTerm) -> None:
        """Names all dimensions of an operand. `orders` has their letters for each value of the layout."""
        layouts, names = self._enums[layout.type.name], {}
        shape = self.phrases.value(terms.shape_of(operand))
        letters = {value: str(order.value) for value, order in zip(layouts, orders.parts, strict=True)}
        for letter in letters[layouts[0]]:
            dimension = JsTerm("layout", (operand, layout, orders), letter, terms.UNSIGNED)
            size = next((size for size in self._op.sizes if size.parts[0] == dimension), None)
            name = self.variables.of_size(size.value) if size else self.variables.new(name_for(dimension))
            names[letter] = self.scope.names[dimension] = self.scope.names[size or dimension] = name
        for value in self._cases(layout, layouts):
            self.let(operation("list", *(names[letter] for letter in letters[value])), shape)

    def _assign(self, name: Term, term: JsTerm, is_new: bool = True) -> None:
        def give(value: Term) -> None:
            self.say(AssignStep(name, value, declares=is_new))

        phrases = self.phrases
        if self.scope.names.get(term) == name:
            return None
        if term in self.scope.names or term.kind in ("size", "layout") or phrases.tightness(term) is not None:
            return give(phrases.value(term, SENTENCE))
        match term:
            case JsTerm("if", (test, then, otherwise)):
                if arms := self._arms(term):
                    for value in self._cases(test.parts[0], list(arms)):
                        self._assign(name, arms[value], is_new)
                elif not is_new and self.scope.names.get(otherwise) == name:
                    with self.branch(test):
                        self._assign(name, then, is_new)
                elif is_new and self._joins(test) and self._fits(then) and self._fits(otherwise):
                    condition = self._test(test)
                    give(operation("choice", phrases.value(then), condition, phrases.value(otherwise)))
                else:
                    for taken in self._either(test):
                        self._assign(name, then if taken else otherwise, is_new)
            case JsTerm("and" | "or" as kind, (first, *rest)) if not self._joins(term):
                others = terms.rebuilt(term, rest)
                branches = (others, FALSE) if kind == "and" else (TRUE, others)
                self._assign(name, JsTerm("if", (first, *branches)), is_new)
            case JsTerm("every" | "some" as kind, (over, variable, body)) if not phrases.is_clause(term):
                give(LiteralTerm(kind == "every"))
                with self._loop(over, variable, body), self.branch(body if kind == "some" else negated(body)):
                    self.say(AssignStep(name, LiteralTerm(kind == "some")))
                    self.say(JumpStep("break"))
            case _ if not is_new:
                give(self.variable_for(term))
            case JsTerm("fold", (over, variable, body, total, start)):
                self._assign(name, start)
                self.scope.names[total] = name
                with self._loop(over, variable, body):
                    self._assign(name, body, is_new=False)
            case _ if term.type == terms.BOOLEAN:
                give(operation("choice", LiteralTerm(True), self._test(term), LiteralTerm(False)))
            case _:
                for inner in terms.subterms(term, ("size", "layout", "each")):
                    if inner.kind in ("size", "layout") and self._is_safe([inner]):
                        self.variable_for(inner)
                self._build(name, term)
        return None

    def _joins(self, test: JsTerm) -> bool:
        """Whether it can stand before ", or … otherwise"."""
        return self.phrases.is_clause(test) or (
            test.kind == "and" and self._joinable(test) == len(test.parts)
        )

    def _fits(self, value: JsTerm) -> bool:
        return self.phrases.tightness(value) != SENTENCE and self._is_short(value)

    def _arms(self, term: JsTerm) -> dict[str, JsTerm]:
        """Return the result for each value, if a term chooses by an enum and reads better as a switch."""
        subject, arms = term.parts[0].parts[:1], dict[str, JsTerm]()
        is_list = term.type.name == "sequence"
        while term.kind == "if" and term.parts[0].kind == "==" and term.parts[0].parts[:1] == subject:
            if (value := term.parts[0].parts[1]).kind != "literal":
                break
            arms.setdefault(value.value, term.parts[1])
            term = term.parts[2]
        values = self._enums.get(subject[0].type.name, ()) if arms else ()
        if len(values) == len(arms) + 1 and arms.keys() < set(values) and (is_list or len(arms) > 1):
            return {value: arms.get(value, term) for value in values}
        return {}

    def _build(self, name: Term, items: JsTerm) -> None:
        """Gives the name a list of its own, which later steps may change."""
        match items:
            case _ if (
                items in self.scope.names or self.phrases.tightness(items) == PATH or items.kind == "size"
            ):
                self.let(name, operation("clone", self.phrases.value(items)))
            case JsTerm("with", (of, index, value)):
                self._build(name, of)
                place = operation("item", name, self.phrases.value(index, SUM))
                self.say(AssignStep(place, self.phrases.value(value, SENTENCE)))
            case JsTerm("reordered", (of,), order):
                self._build(name, of)
                reordered = operation("sorted", name, wording=order) if order else operation("reversed", name)
                self.say(EvaluateStep(operation("replace", name, reordered)))
            case JsTerm("repeat", (count, value)):
                limit, each = self.phrases.value(count), self.phrases.value(value)
                self.let(name, NEW_LIST)
                is_short = operation("<", operation("size", name), limit)
                self.say(WhileStep(is_short, (EvaluateStep(operation("append", name, each)),)))
            case JsTerm("list", (JsTerm("spread", (first,)), *rest)):
                self._build(name, first)
                self._extend(name, terms.list_of(*rest))
            case JsTerm("list", parts):
                written = next(
                    (index for index, part in enumerate(parts) if part.kind == "spread"), len(parts)
                )
                self.let(name, self.phrases.value(terms.list_of(*parts[:written])))
                self._extend(name, terms.list_of(*parts[written:]))
            case _:
                self.let(name, NEW_LIST)
                self._extend(name, items)

    def _extend(self, name: Term, items: JsTerm) -> None:
        nothing = terms.list_of()
        match None if items in self.scope.names else items:
            case JsTerm("list", parts):
                for part in parts:
                    if part.kind == "spread":
                        self._extend(name, part.parts[0])
                    else:
                        self.append(self._item(part, name), name)
            case JsTerm("if", (test, then, otherwise)) if nothing in (then, otherwise):
                with self.branch(test if otherwise == nothing else negated(test)):
                    self._extend(name, then if otherwise == nothing else otherwise)
            case JsTerm("if", (test, then, otherwise)):
                for taken in self._either(test):
                    self._extend(name, then if taken else otherwise)
            case JsTerm("collect", (over, variable, JsTerm("list", (JsTerm("if", (test, *both)),)))):
                body = terms.choice(test, *map(terms.list_of, both))
                self._extend(name, JsTerm("collect", (over, variable, body)))
            case JsTerm("collect", (over, variable, body)):
                with self._loop(over, variable, body):
                    self._extend(name, body)
            case JsTerm("slice" | "range" as kind, (*of, start, end)):
                variable = JsTerm("variable", (), terms.LoopNames(), terms.UNSIGNED)
                body = terms.list_of(terms.item(of[0], variable) if kind == "slice" else variable)
                for whole in of:
                    self.phrases.value(whole, PATH)
                self._extend(name, JsTerm("collect", (terms.range_of(start, end), variable, body)))
            case _:
                self.say(EvaluateStep(operation("extend", name, self.phrases.value(items))))

    def _item(self, term: JsTerm, of: Term) -> Term:
        is_short = self.phrases.tightness(term) is not None and term.kind != "list"
        if not is_short and term.kind not in ("size", "layout"):
            plural = of.name if isinstance(of, VariableTerm) else ""
            return self.variable_for(term, plural[:-1] if plural.endswith("s") and len(plural) > 2 else None)
        return self.phrases.value(term)
