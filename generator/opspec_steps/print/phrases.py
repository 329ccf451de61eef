"""Lowers the values and conditions that fit in one sentence into terms of the tree."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from opspec_model.sources.bikeshed import markup
from opspec_model.sources.javascript import parse_expression, text_of, tokens
from opspec_model.values.idl_types import IdlType
from opspec_steps.print.expressions import terms
from opspec_steps.print.expressions.facts import OPPOSITE
from opspec_steps.print.expressions.terms import FALSE, ONE, TRUE, ZERO, JsTerm
from opspec_steps.print.term_words import CLOSED, PATH, PRODUCT, SENTENCE, SIGNED, SUM, WORDS
from opspec_steps.tree import (
    AutoLink,
    InvocationTerm,
    LiteralTerm,
    OverItemsTerm,
    Term,
    VerbatimTerm,
    item_variable,
    operation,
)

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "=="}
_QUANTIFIERS = ("some", "every")
_DEFINED_NOUNS = {"isDimension": "valid dimension", "isTensorCount": "valid tensor count"}
# What Bikeshed reads as markup even between backticks.
_UNSAFE_IN_CODE = re.compile(r"[`<&\\|]|\[[A-Z\[=]|\{\{")


@dataclass(frozen=True)
class Phrases:
    names: Mapping[JsTerm, Term]
    variable_for: Callable[[JsTerm], Term]
    """Gives a name to a value that takes steps of its own, or that would be unclear in its place."""

    def value(self, term: JsTerm, place: int = WORDS) -> Term:
        if term in self.names:
            return self.names[term]
        tightness = self.tightness(term)
        if tightness is None or (tightness < place and (tightness <= WORDS or place == PATH)):
            return self.variable_for(term)
        return self.spelled(term)

    def tightness(self, term: JsTerm) -> int | None:
        """Return how tightly the term's phrase holds together, or None if no phrase can say it."""
        match term.kind:
            case "cast" | "broadcast" | "range" | "code":
                return SENTENCE
            case "sum" | "product" | "largest":
                return WORDS
            case "+" | "-":
                return SUM
            case "*" | "/" | "%":
                return PRODUCT
            case "negative":
                return SIGNED
            case "literal" | "math" | "none":
                return CLOSED
            case "list" if terms.written_items(term) is not None:
                return CLOSED
            case "shape" | "dataType" | "length" | "item" | "each":
                return PATH
        return CLOSED if term in (TRUE, FALSE) else None

    def spelled(self, term: JsTerm) -> Term:
        """Lower a term that has a tightness, even if it has a name too."""
        value = self.value
        match term:
            case JsTerm("literal", _, str(text)):
                return LiteralTerm(
                    text, "" if term.type.name in ("USVString", "DOMString") else term.type.name
                )
            case JsTerm("literal", _, number):
                return operation("negate", LiteralTerm(-number)) if number < 0 else LiteralTerm(number)
            case JsTerm("list" | "+" | "-" | "*" | "/" | "%" | "range" as name, parts):
                return operation(name, *(value(part, SUM) for part in parts))
            case JsTerm("negative", (inner,)):
                return operation("negate", value(inner, CLOSED))
            case JsTerm("math", arguments, function):
                return operation(function, *(value(argument, SUM) for argument in arguments))
            case JsTerm("shape", (operand,)):
                return operation("shape", value(operand, PATH))
            case JsTerm("dataType", (operand,)):
                return operation("data type", value(operand, PATH))
            case JsTerm("length", (JsTerm("shape", (operand,)),)):
                return operation("rank", value(operand, PATH))
            case JsTerm("length", (items,)):
                return operation("size", value(items, PATH))
            case JsTerm("item" | "each", (items, index)):
                return operation("item", value(items, PATH), value(index, SUM))
            case JsTerm("sum" | "product" as kind, (items,)):
                return operation(kind, operation("items", value(items, PATH)))
            case JsTerm("largest", (data_type,)):
                return operation("largest", value(data_type, CLOSED))
            case JsTerm("cast", (number, data_type)):
                return InvocationTerm(AutoLink("casting"), (value(number, SUM), value(data_type)))
            case JsTerm("broadcast", (a, b)):
                return InvocationTerm(
                    AutoLink("bidirectionally broadcasting"), (value(a), value(b)), ("", "and")
                )
            case JsTerm("code", sizes, code):
                for size in sizes:
                    value(size)
                return VerbatimTerm(as_code(code))
        return LiteralTerm(term == TRUE) if term in (TRUE, FALSE) else operation("absent")

    def is_clause(self, condition: JsTerm) -> bool:
        """Whether a subject and a predicate can say it."""
        if condition.kind not in _QUANTIFIERS:
            return condition in self.names or condition.kind not in ("and", "or", "if")
        over, variable, body = condition.parts
        if over.kind == "range" or body.kind in _QUANTIFIERS or not self.is_clause(body):
            return False
        subject, *others = _subject_first(body.parts[0] if body.kind == "not" else body).parts or (body,)
        is_about_item = subject.kind == "each" and subject.parts[1] == variable
        # These have a quantifier or a subject of their own.
        is_plain = not any(
            inner.kind == "contains" or inner.type == terms.NUMBER for inner in (body, *body.parts, subject)
        )
        return is_plain and is_about_item and not any(variable in terms.subterms(other) for other in others)

    def clause(self, condition: JsTerm) -> Term:
        holds = condition.kind != "not"
        atom = _subject_first(condition if holds else condition.parts[0])
        value = self.value

        def affirmed(claim: Term, is_true: bool = holds) -> Term:
            return claim if is_true else operation("not", claim)

        match atom:
            case _ if atom in self.names:
                pass
            case JsTerm("some" | "every" as kind, (over, variable, body)):
                is_none = kind == "every" and body.kind == "not"
                body = body.parts[0] if is_none else body
                each = next(part for part in terms.subterms(body) if part.parts[1:] == (variable,))
                source, item = value(over, CLOSED), item_variable()
                claim = Phrases({**self.names, each: item}, self.variable_for).clause(body)
                quantified = OverItemsTerm(
                    "any" if is_none or kind == "some" else "all", item.name, source, claim
                )
                return affirmed(quantified, not is_none)
            case JsTerm("==", (JsTerm("length", (items,)), zero)) if zero == ZERO and items.kind != "shape":
                return affirmed(operation("is empty", value(items)))
            case JsTerm("==", (left, right)):
                wording = "literal" if right.kind == "literal" else ""
                return affirmed(operation("=", value(left), value(right), wording=wording))
            case JsTerm(sign, (left, right)) if sign in OPPOSITE:
                return self._ordering(sign, left, right, holds)
            case JsTerm("equal", (a, b)):
                return affirmed(operation("=", value(a), value(b), wording="lists"))
            case JsTerm("broadcastable", shapes, manner):
                arguments = tuple(operation("as shape", value(shape)) for shape in shapes)
                return affirmed(InvocationTerm(AutoLink(f"{manner} broadcastable"), arguments))
            case JsTerm("exists", (option,)):
                return affirmed(operation("exists", value(option)))
            case JsTerm("isList", (union,)):
                wanted = next(part for part in union.type.parts if (part.name == "sequence") == holds)
                return _is_of_type(value(union), wanted)
            case JsTerm("contains", (JsTerm("list", items), wanted)) if all(
                item.kind == "literal" for item in items
            ):
                subject, choices = value(wanted), [value(item) for item in items]
                if len(choices) == 2:
                    return affirmed(
                        operation(
                            "or", *(operation("=", subject, choice) for choice in choices), wording="either"
                        )
                    )
                return affirmed(operation("contains", operation("list", *choices), subject, wording="one of"))
            case JsTerm("contains", (items, wanted)) if holds and terms.number_in(wanted) is not None:
                item = item_variable()
                return OverItemsTerm(
                    "any", item.name, value(items), operation("=", item, value(wanted), wording="literal")
                )
            case JsTerm("contains", (items, wanted)):
                return affirmed(operation("contains", value(items), value(wanted)))
            case JsTerm("distinct", (items,)):
                return affirmed(operation("has duplicates", value(items)), not holds)
            case JsTerm("isInteger", (number,)):
                return affirmed(operation("is integer", value(number)))
            case JsTerm(kind, (number,)) if kind in _DEFINED_NOUNS:
                return affirmed(InvocationTerm(AutoLink(_DEFINED_NOUNS[kind]), (value(number),)))
        return operation("=", value(atom, SENTENCE), LiteralTerm(holds))

    def _ordering(self, sign: str, left: JsTerm, right: JsTerm, holds: bool) -> Term:
        if not holds and terms.NUMBER in (left.type, right.type):
            # NaN is neither less nor greater, and the spec's lint refuses "not greater".
            low, high = (left, right) if sign[0] == "<" else (right, left)
            return operation("not", operation(sign.replace(">", "<"), self.value(low), self.value(high)))
        sign = sign if holds else OPPOSITE[sign]
        if left.kind == "-" and left not in self.names and right == ZERO:
            left, right = left.parts
        if left.type.name == terms.UNSIGNED.name and (sign, right) in (("<=", ZERO), ("<", ONE)):
            return self.clause(JsTerm("==", (left, ZERO)))
        return operation(sign, self.value(left), self.value(right))


def joined(kind: str, conditions: Sequence[Term]) -> Term:
    """Join conditions with "and" or "or". They nest to the right, as a reader takes them."""
    first, *rest = conditions
    return operation(kind, first, joined(kind, rest)) if rest else first


def _is_of_type(subject: Term, wanted: IdlType) -> Term:
    noun = f"{'an' if wanted.name[0] in 'uM' else 'a'} {type_link(wanted)}"
    if wanted.name == "sequence":
        return operation("is list", subject, wording=noun)
    if wanted.is_whole:
        return operation("is integer", subject, wording=noun)
    return operation("is a", subject, LiteralTerm(wanted.name), wording=noun)


def _subject_first(atom: JsTerm) -> JsTerm:
    if atom.kind in _MIRRORED and atom.parts[0].kind == "literal":
        return JsTerm(_MIRRORED[atom.kind], atom.parts[::-1])
    return atom


def type_link(of: IdlType) -> str:
    if of.name == "union":
        return f"({' or '.join(map(type_link, of.parts))})"
    return f"[=sequence=]<{type_link(of.parts[0])}>" if of.parts else markup.idl_link(of.name)


def as_code(expression: str) -> str:
    """Print lists in « » and logic in words, since the spec keeps [ ] and | for other things in steps."""
    line, end = "", None
    for token in tokens(parse_expression(expression)):
        text = {"||": "or", "&&": "and"}.get(token.type) or text_of(token)
        if token.parent and token.parent.type in ("array", "array_pattern"):
            text = {"[": "« ", "]": " »"}.get(token.type, text)
        is_apart = end is not None and token.start_byte > end and not line.endswith("(")
        line, end = line + (" " if is_apart else "") + text, token.end_byte
    line = markup.one_line(line)
    return markup.code(line) if _UNSAFE_IN_CODE.search(line) else f"`{line}`"
