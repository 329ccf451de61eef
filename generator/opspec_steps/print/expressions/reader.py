"""Turns the syntax tree of an expression into a term."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from opspec_model.sources.javascript import (
    Syntax,
    parameters_of,
    part,
    parts,
    string_value,
    text_of,
    unwrapped,
)
from opspec_model.values.data_types import DATA_TYPE_ENUM
from opspec_model.values.idl_types import OPERAND, IdlType
from opspec_steps.print.expressions import idioms, library, lists, terms
from opspec_steps.print.expressions.absence import compared, is_present
from opspec_steps.print.expressions.coercion import Callback, NoWords, called, listed, number, truth
from opspec_steps.print.expressions.terms import FALSE, NONE, TRUE, JsTerm, choice, literal, negated

_CONSTANTS = {"Infinity": math.inf, "Number.MAX_SAFE_INTEGER": 2**53 - 1, "Math.PI": math.pi}
_COPYING = {"reverse": "toReversed", "sort": "toSorted"}
_STRING_TESTS: dict[str, Callable[[str, str], bool]] = {
    "includes": str.__contains__,
    "startsWith": str.startswith,
    "endsWith": str.endswith,
}


@dataclass(frozen=True)
class Vocabulary:
    """What the names in an op's expressions stand for."""

    named: Callable[[str], JsTerm | None]
    """Gives the term for the name of an argument or of a size, and None for any other name."""
    options: Mapping[str, JsTerm]
    enums: Mapping[str, Sequence[str]]
    fixed_ranks: Mapping[str, int]


@dataclass(frozen=True)
class ExpressionReader:
    """Each method raises `NoWords` for JavaScript that has no term."""

    words: Vocabulary
    local: Mapping[str, JsTerm]

    def condition(self, node: Syntax) -> JsTerm:
        node = unwrapped(node)
        sign = part(node, "operator").type
        if node.type == "binary_expression" and sign in ("&&", "||"):
            sides = (self.condition(part(node, side)) for side in ("left", "right"))
            return terms.all_of(*sides) if sign == "&&" else terms.any_of(*sides)
        if node.type == "ternary_expression":
            return choice(*(self.condition(inner) for inner in parts(node)))
        return truth(self.value(node))

    def value(self, node: Syntax) -> JsTerm:
        try:
            return self._value(unwrapped(node))
        except NoWords as error:
            error.code = error.code or text_of(node)
            raise

    def _value(self, node: Syntax) -> JsTerm:
        text = text_of(node)
        if text in _CONSTANTS:
            return literal(_CONSTANTS[text])
        if text.startswith("Math.") and self._function(node):
            return JsTerm("function", (), node, terms.ANY)
        match node.type:
            case "number":
                return literal(idioms.number_written(text))
            case "string" if (string := string_value(node)) is not None:
                return literal(string)
            case "true" | "false":
                return TRUE if text == "true" else FALSE
            case "null" | "undefined":
                return NONE
            case "identifier" | "shorthand_property_identifier":
                return self._name(text)
            case "array":
                found = terms.list_of(*map(self._item, parts(node)))
                is_choice = [[part.kind, *(p.kind for p in part.parts)] for part in found.parts] == [
                    ["spread", "if"]
                ]
                return (
                    found.parts[0].parts[0] if is_choice and found.type.leaves() == {"DOMString"} else found
                )
            case "unary_expression":
                return self._unary(part(node, "operator").type, part(node, "argument"))
            case "binary_expression":
                return self._binary(part(node, "operator").type, part(node, "left"), part(node, "right"))
            case "ternary_expression":
                test, then, otherwise = parts(node)
                return choice(self.condition(test), self.value(then), self.value(otherwise))
            case "member_expression" | "subscript_expression" | "call_expression" | "new_expression":
                guard, value = self._chain(node)
                return choice(guard, value, NONE)
        raise NoWords

    def _name(self, name: str) -> JsTerm:
        if found := self.local.get(name) or self.words.named(name):
            return found
        raise NoWords

    def _item(self, node: Syntax) -> JsTerm:
        if node.type == "spread_element":
            items = self.value(parts(node)[0])
            if items.kind == "literal" or items.type.name in self.words.enums:
                items = self._by_value(items, lambda value: terms.list_of(*map(literal, value)))
            return terms.spread(listed(items))
        return self.value(node)

    def _unary(self, sign: str, node: Syntax) -> JsTerm:
        if sign == "!":
            return negated(self.condition(node))
        value = number(self.value(node))
        if sign not in "+-":
            raise NoWords
        if sign == "+":
            return value
        if (known := terms.number_in(value)) is not None:
            return literal(-known)
        return JsTerm("negative", (value,), type=terms.common_type([terms.INTEGER, value.type]))

    def _binary(self, sign: str, left: Syntax, right: Syntax) -> JsTerm:
        if sign in ("===", "==", "!==", "!="):
            same = self._same(unwrapped(left), unwrapped(right), is_strict=len(sign) == 3)
            return negated(same) if sign[0] == "!" else same
        if sign == "in" and text_of(right) == "options":
            return is_present(self.words.options.get(string_value(left) or "", NONE))
        a, b = self.value(left), self.value(right)
        if sign == "??":
            return choice(is_present(a), a, b)
        if sign in ("&&", "||"):
            return choice(truth(a), b, a) if sign == "&&" else choice(truth(a), a, b)
        if sign in terms.ORDERINGS:
            return compared(sign, number(a), number(b))
        if sign in ("+", "-", "*", "/", "%"):
            return terms.arithmetic(sign, number(a), number(b))
        if sign == "**":
            return library.math("pow", a, b)
        raise NoWords

    def _same(self, left: Syntax, right: Syntax, is_strict: bool) -> JsTerm:
        if part(left, "operator").type == "typeof":
            value = self.value(part(left, "argument"))
            if value.type.name != "union" or string_value(right) not in ("number", "object"):
                raise NoWords
            is_list = JsTerm("isList", (value,))
            return terms.all_of(
                is_present(value), is_list if string_value(right) == "object" else negated(is_list)
            )
        if right.type == "member_expression" and left.type == "member_expression":
            for one, other in ((left, right), (right, left)):
                if (made := idioms.list_in_set(one)) and self.value(other) == terms.length(
                    items := self.value(made)
                ):
                    return library.FUNCTIONS["distinct"](items)
        texts = [idioms.list_as_text(side) for side in (left, right)]
        if texts[0] and texts[1] and texts[0][0] == texts[1][0]:
            both = [self.value(texts[0][1]), self.value(texts[1][1])]
            if all(terms.item_type(side.type).is_whole for side in both):
                return library.FUNCTIONS["equal"](*both)
        a, b = self.value(left), self.value(right)
        for value, nothing in ((a, right), (b, left)):
            if nothing.type in ("null", "undefined"):
                missing = {inner.kind for inner in terms.subterms(value, ("broadcast",))} & {
                    "none",
                    "broadcast",
                }
                if is_strict and (nothing.type == "null") != bool(missing):
                    raise NoWords
                return negated(is_present(value))
        if a.type == b.type == terms.BOOLEAN:
            if "optional" in (a.kind, b.kind) and not {a, b} & {TRUE, FALSE}:
                raise NoWords
            return terms.all_of(is_present(a), is_present(b), choice(b, a, negated(a)))
        if {a.type.name, b.type.name} & {"sequence", "boolean", OPERAND}:
            raise NoWords
        if a.kind == b.kind == "literal":
            return TRUE if a == b else FALSE
        return compared("==", self._like(a, b), self._like(b, a))

    def _like(self, term: JsTerm, other: JsTerm) -> JsTerm:
        """Return a term with its strings as values of the other's enum, so that they link there."""
        if term.kind == "list":
            return replace(term, parts=tuple(self._like(part, other) for part in term.parts))
        is_value = term.kind == "literal" and term.value in self.words.enums.get(other.type.name, ())
        return replace(term, type=other.type) if is_value else term

    def _chain(self, node: Syntax) -> tuple[JsTerm, JsTerm]:
        """Return when a chain of properties and calls does not stop at a `?.`, and its value then."""
        is_call = node.type in ("call_expression", "new_expression")
        link = (node.child_by_field_name("function") or part(node, "constructor")) if is_call else node
        arguments = parts(part(node, "arguments"))
        if is_call and (result := self._function_call(link, arguments)):
            return TRUE, result
        if link.type not in ("member_expression", "subscript_expression") or node.type == "new_expression":
            if is_call:
                raise NoWords
            return TRUE, self.value(node)
        inner, key = part(link, "object"), link.child_by_field_name("index")
        name = text_of(part(link, "property")) if key is None else string_value(key)
        if text_of(inner) == "options" and name and not is_call and "options" not in self.local:
            return TRUE, self.words.options.get(name, NONE)
        if key and unwrapped(inner).type == "object" and not is_call:
            entries = self._entries(unwrapped(inner))
            return TRUE, self._by_value(self.value(key), lambda value: entries.get(value, NONE))
        guard, owner = self._chain(inner) if text_of(inner) not in _CONSTANTS else (TRUE, NONE)
        if any(child.type == "optional_chain" for child in link.children):
            guard = terms.all_of(guard, is_present(owner))
        if is_call:
            return guard, self._method(owner, name, arguments)
        return guard, self._property(owner, name) if name or key is None else self._index(owner, key)

    def _property(self, owner: JsTerm, name: str | None) -> JsTerm:
        if owner.type.name == OPERAND and name == "shape":
            return terms.shape_of(owner)
        if owner.type.name == OPERAND and name == "dataType":
            return JsTerm("dataType", (owner,), type=IdlType(DATA_TYPE_ENUM))
        if name != "length":
            raise NoWords
        if self._spellings(owner):
            return self._by_value(owner, lambda value: literal(len(value)))
        return terms.length(listed(owner))

    def _index(self, owner: JsTerm, key: Syntax) -> JsTerm:
        key = unwrapped(key)
        if self._spellings(owner) and isinstance(at := self.value(key).value, int):
            return self._by_value(owner, lambda value: literal(value[at]) if 0 <= at < len(value) else NONE)
        function, letters = part(key, "function"), parts(part(key, "arguments"))
        if owner.kind == "shape" and text_of(part(function, "property")) == "indexOf" and len(letters) == 1:
            (operand,), layout = owner.parts, self.value(part(function, "object"))
            letter, rank = self.value(letters[0]).value, self.words.fixed_ranks.get(operand.value)
            layout, spellings = self._spellings(layout) or (layout, {})
            layouts = list(spellings.values())
            # Each layout must order the same letters, one for each dimension.
            alphabets = {
                frozenset(layout) if len(layout) == len(set(layout)) == rank else frozenset()
                for layout in layouts
            }
            if len(alphabets) == 1 and letter in alphabets.pop():
                orders = terms.list_of(*map(literal, layouts))
                return JsTerm("layout", (operand, layout, orders), letter, terms.UNSIGNED)
        return terms.item(listed(owner), number(self.value(key)))

    def _by_value(self, subject: JsTerm, result: Callable[[str], JsTerm]) -> JsTerm:
        """Return one result for each value that a string can have."""
        if subject.kind == "literal":
            return result(str(subject.value))
        subject, spellings = self._spellings(subject) or (subject, {})
        if not spellings or is_present(subject).kind == "exists":
            raise NoWords
        *others, last = spellings
        found = result(spellings[last])
        for value in reversed(others):
            test = JsTerm("==", (subject, literal(value, subject.type)))
            found = choice(test, result(spellings[value]), found)
        return found

    def _spellings(self, string: JsTerm) -> tuple[JsTerm, dict[str, str]] | None:
        """Return the enum that a string follows from, and the string for each of its values.

        The rename of a value leaves `layout === 'channels-last' ? 'nhwc' : layout`.
        """
        match string:
            case JsTerm("if", (JsTerm("==", (tested, value)), then, otherwise)) if (
                value.kind == then.kind == "literal" and (rest := self._spellings(otherwise))
            ):
                if inner := self._spellings(tested):
                    spellings = {
                        key: str(then.value) if letters == value.value else rest[1][key]
                        for key, letters in inner[1].items()
                        if inner[0] == rest[0]
                    }
                    if spellings:
                        return rest[0], spellings
        values = self.words.enums.get(string.type.name)
        return (string, {value: value for value in values}) if values else None

    def _entries(self, node: Syntax) -> dict[str, JsTerm]:
        entries = {}
        for entry in parts(node):
            key = part(entry, "key")
            if entry.type not in ("pair", "shorthand_property_identifier") or "computed" in key.type:
                raise NoWords
            entries[string_value(key) or text_of(key)] = self.value(part(entry, "value"))
        return entries

    def _function_call(self, function: Syntax, arguments: list[Syntax]) -> JsTerm | None:
        name, kinds = text_of(function), [argument.type for argument in arguments]
        if name == "inLayout" and kinds[1:] == ["object"]:
            sizes = self._entries(arguments[1])
            layout = self.value(arguments[0])
            return self._by_value(
                layout, lambda value: terms.list_of(*(sizes.get(letter, NONE) for letter in value))
            )
        if name == "Array.from" and len(arguments) in (1, 2):
            if kinds[0] == "object":
                items = library.count_up_to(self._entries(arguments[0]).get("length", terms.ZERO))
            else:
                items = listed(self.value(arguments[0]))
            return self._method(items, "map", arguments[1:]) if arguments[1:] else items
        if known := self._function(function):
            return called(known, *map(self._item, arguments))
        return None

    def _function(self, node: Syntax) -> Callable[..., JsTerm] | None:
        name = text_of(node)
        if name in self.local or self.words.named(name):
            given = self._name(name)
            return self._function(given.value) if given.kind == "function" else None
        if name.removeprefix("Math.") in library.MATH and "." in name:
            return partial(library.math, name.removeprefix("Math."))
        if node.type == "subscript_expression" and text_of(part(node, "object")) == "Math":
            key = self.value(part(node, "index"))
            if set(self.words.enums.get(key.type.name, [""])) <= set(library.MATH):
                return lambda value: self._by_value(key, lambda name: library.math(name, value))
        return library.FUNCTIONS.get(name)

    def _method(self, owner: JsTerm, name: str | None, arguments: list[Syntax]) -> JsTerm:
        if owner.kind == "if" and all(branch.kind in ("if", "list") for branch in owner.parts[1:]):
            return choice(
                owner.parts[0], *(self._method(branch, name, arguments) for branch in owner.parts[1:])
            )
        # Some methods change the list that they are called on, which is harmless if nothing else has it.
        if name in _COPYING and owner.kind in ("list", "collect", "slice", "range", "with"):
            name = _COPYING[name]
        if name in lists.METHODS_WITH_CALLBACK and arguments:
            rest = map(self.value, arguments[1:])
            return called(
                lists.METHODS_WITH_CALLBACK[name], listed(owner), self._callback(arguments[0]), *rest
            )
        values = [self._item(argument) for argument in arguments]
        if (spelled := self._spellings(owner)) and [value.kind for value in values] == ["literal"]:
            piece = str(values[0].value)
            if name == "indexOf":
                return self._by_value(owner, lambda value: literal(value.find(piece)))
            if name in _STRING_TESTS:
                owner, spellings = spelled
                matching = [
                    value for value, spelling in spellings.items() if _STRING_TESTS[name](spelling, piece)
                ]
                return lists.METHODS["includes"](
                    terms.list_of(*(literal(spelling, owner.type) for spelling in matching)), owner
                )
        if name not in lists.METHODS:
            raise NoWords
        rank = self.words.fixed_ranks.get(owner.parts[0].value) if owner.kind == "shape" else None
        if name == "at" and rank and len(values) == 1 and -rank <= (terms.number_in(values[0]) or 0) < 0:
            return terms.item(owner, literal(rank + values[0].value))
        if name == "includes" and values:
            owner = self._like(owner, values[0])
        return called(lists.METHODS[name], listed(owner), *values)

    def _callback(self, node: Syntax) -> Callback:
        node = unwrapped(node)
        if known := self._function(node):
            if isinstance(known, partial) and known.args[0] in ("min", "max", "pow"):
                raise NoWords
            return Callback(lambda value, *_: called(known, value), ("size",))
        parameters, body = parameters_of(node), part(node, "body")
        if node.type != "arrow_function" or any(parameter.type != "identifier" for parameter in parameters):
            raise NoWords
        if body.type == "statement_block" and [statement.type for statement in parts(body)] == [
            "return_statement"
        ]:
            body = next(iter(parts(parts(body)[0])), body)
        names = [text_of(parameter) for parameter in parameters]

        def inside(arguments: tuple[JsTerm, ...]) -> ExpressionReader:
            return replace(self, local={**self.local, **dict(zip(names, arguments, strict=False))})

        return Callback(
            lambda *arguments: inside(arguments).value(body),
            tuple(name.strip("_$") for name in names),
            lambda *arguments: inside(arguments).condition(body),
        )
