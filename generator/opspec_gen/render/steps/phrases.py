"""Values and conditions within one sentence, in the words of the WebNN specification."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from opspec_gen.render import markup
from opspec_gen.render.steps import terms
from opspec_gen.render.steps.facts import OPPOSITE
from opspec_gen.render.steps.terms import FALSE, ONE, TRUE, ZERO, JsTerm
from opspec_model.idl_types import IdlType
from opspec_model.javascript import parse_expression, text_of, tokens
from opspec_model.js_values import js_literal

# How tightly a phrase holds together. One that is looser than its place needs brackets or a variable.
SENTENCE, WORDS, SUM, PRODUCT, SIGNED, CLOSED, PATH = range(7)

_POSSESSIVES = {"shape": "[=MLOperand/shape=]", "dataType": "[=MLOperand/dataType=]"}
_ORDERINGS = {"<": "less than", ">": "greater than"}
_ORDERINGS |= {f"{sign}=": f"{words} or equal to" for sign, words in _ORDERINGS.items()}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "=="}
_QUANTIFIERS = {"some": "any", "every": "every"}
_NOUNS = {
    "isDimension": "a [=valid dimension=]",
    "isTensorCount": "a [=valid tensor count=]",
    "isInteger": "an integer",
}
# What Bikeshed reads as markup even between backticks.
_UNSAFE_IN_CODE = re.compile(r"[`<&\\|]|\[[A-Z\[=]|\{\{")


@dataclass(frozen=True)
class Phrases:
    names: Mapping[JsTerm, str]
    variable_for: Callable[[JsTerm], str]
    """Gives a name to a value that takes steps of its own, or that would be unclear in its place."""

    def value(self, term: JsTerm, place: int = WORDS) -> str:
        if term in self.names:
            return self.names[term]
        tightness = self.tightness(term)
        if tightness is None or (tightness < place and (tightness <= WORDS or place == PATH)):
            return self.variable_for(term)
        text = self.spelled(term)
        return f"({text})" if tightness < place else text

    def tightness(self, term: JsTerm) -> int | None:
        """None if no phrase can say it."""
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

    def spelled(self, term: JsTerm) -> str:
        """Of a term that has a tightness."""
        value = self.value
        match term:
            case JsTerm("literal", _, str(text)):
                is_enum = not term.type.name.endswith("String")
                return markup.idl_link(term.type.name, f'"{text}"') if is_enum else f'"{markup.text(text)}"'
            case JsTerm("literal", _, known):
                return js_literal(known)
            case JsTerm("list", items):
                return f"« {', '.join(value(it, SUM) for it in items)} »" if items else "« »"
            case JsTerm("+" | "-" | "*" | "/" | "%" as sign, (left, right)):
                level = SUM if sign in "+-" else PRODUCT
                return f"{value(left, level)} {sign} {value(right, level + 1)}"
            case JsTerm("negative", (inner,)):
                return f"-{value(inner, CLOSED)}"
            case JsTerm("math", arguments, function):
                return f"{function}({', '.join(value(it, SUM) for it in arguments)})"
            case JsTerm("shape" | "dataType" as kind, (operand,)):
                return f"{value(operand, PATH)}'s {_POSSESSIVES[kind]}"
            case JsTerm("length", (JsTerm("shape", (operand,)),)):
                return f"{value(operand, PATH)}'s [=MLOperand/rank=]"
            case JsTerm("length", (of,)):
                return f"{value(of, PATH)}'s [=list/size=]"
            case JsTerm("item" | "each", (of, index)):
                return f"{value(of, PATH)}[{value(index, SUM)}]"
            case JsTerm("sum" | "product" as kind, (of,)):
                return f"the {kind} of {value(of, PATH)}'s [=list/items=]"
            case JsTerm("largest", (data_type,)):
                return f"{value(data_type, CLOSED)}'s maximum value"
            case JsTerm("range", (start, end)):
                return f"[=the range=] {value(start, SUM)} to {value(end, SUM)}, exclusive"
            case JsTerm("cast", (number, data_type)):
                return f"the result of [=casting=] {value(number, SUM)} to {value(data_type)}"
            case JsTerm("broadcast", (a, b)):
                return f"the result of [=bidirectionally broadcasting=] {value(a)} and {value(b)}"
            case JsTerm("code", sizes, code):
                for size in sizes:
                    value(size)
                return as_code(code)
        return {TRUE: "true", FALSE: "false"}.get(term, "undefined")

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
            it.kind == "contains" or it.type == terms.NUMBER for it in (body, *body.parts, subject)
        )
        return is_plain and is_about_item and not any(variable in terms.subterms(it) for it in others)

    def clause(self, condition: JsTerm) -> str:
        holds = condition.kind != "not"
        atom = _subject_first(condition if holds else condition.parts[0])
        verb, value = "is" if holds else "is not", self.value
        match atom:
            case _ if atom in self.names:
                pass
            case JsTerm("some" | "every" as kind, (over, variable, body)):
                word = _QUANTIFIERS[kind]
                if kind == "every" and body.kind == "not":
                    word, body = "no", body.parts[0]
                each = next(it for it in terms.subterms(body) if it.parts[1:] == (variable,))
                names = {**self.names, each: f"{word} [=list/item=] in {value(over, CLOSED)}"}
                return Phrases(names, self.variable_for).clause(body)
            case JsTerm("==", (JsTerm("length", (of,)), zero)) if zero == ZERO and of.kind != "shape":
                return f"{value(of)} [=list/{verb} empty=]"
            case JsTerm("==", (left, right)):
                return f"{value(left)} {verb} {'equal to ' * (right.kind != 'literal')}{value(right)}"
            case JsTerm(sign, (left, right)) if sign in OPPOSITE:
                return self._ordering(sign, left, right, holds)
            case JsTerm("equal", (a, b)):
                return f"{value(a)} {verb} [=list/equal=] to {value(b)}"
            case JsTerm("broadcastable", (a, b), manner):
                return f"{value(a)} {verb} [={manner} broadcastable=] to {value(b)}"
            case JsTerm("exists", (option,)):
                return f"{value(option)} {'[=map/exists=]' if holds else 'does not [=map/exist=]'}"
            case JsTerm("isList", (union,)):
                wanted = next(it for it in union.type.parts if (it.name == "sequence") == holds)
                return f"{value(union)} is {'an' if wanted.name[0] in 'uM' else 'a'} {type_link(wanted)}"
            case JsTerm("contains", (JsTerm("list", items), wanted)) if all(
                it.kind == "literal" for it in items
            ):
                values = [value(it) for it in items]
                if len(values) > 2:
                    return f"{value(wanted)} {verb} one of {', '.join(values[:-1])}, or {values[-1]}"
                words = "either {} or {}" if holds else "neither {} nor {}"
                return f"{value(wanted)} is {words.format(*values)}"
            case JsTerm("contains", (of, wanted)) if holds and terms.number_in(wanted) is not None:
                return f"any [=list/item=] in {value(of)} is {value(wanted)}"
            case JsTerm("contains", (of, wanted)):
                contains = "[=list/contains=]" if holds else "does not [=list/contain=]"
                return f"{value(of)} {contains} {value(wanted)}"
            case JsTerm("distinct", (of,)):
                return f"{value(of)} {'does not contain' if holds else 'contains'} duplicate values"
            case JsTerm(kind, (number,)) if kind in _NOUNS:
                return f"{value(number)} {verb} {_NOUNS[kind]}"
        return f"{value(atom, SENTENCE)} is {'true' if holds else 'false'}"

    def _ordering(self, sign: str, left: JsTerm, right: JsTerm, holds: bool) -> str:
        if not holds and terms.NUMBER in (left.type, right.type):
            # NaN is neither less nor greater, and the spec's lint refuses "not greater".
            low, high = (left, right) if sign[0] == "<" else (right, left)
            return f"{self.value(low)} is not {_ORDERINGS[sign.replace('>', '<')]} {self.value(high)}"
        sign = sign if holds else OPPOSITE[sign]
        if left.kind == "-" and left not in self.names and right == ZERO:
            left, right = left.parts
        if left.type.name == terms.UNSIGNED.name and (sign, right) in (("<=", ZERO), ("<", ONE)):
            return self.clause(JsTerm("==", (left, ZERO)))
        return f"{self.value(left)} is {_ORDERINGS[sign]} {self.value(right)}"


def _subject_first(atom: JsTerm) -> JsTerm:
    if atom.kind in _MIRRORED and atom.parts[0].kind == "literal":
        return JsTerm(_MIRRORED[atom.kind], atom.parts[::-1])
    return atom


def type_link(of: IdlType) -> str:
    if of.name == "union":
        return f"({' or '.join(map(type_link, of.parts))})"
    return f"[=sequence=]<{type_link(of.parts[0])}>" if of.parts else markup.idl_link(of.name)


def as_code(expression: str) -> str:
    """With lists in « » and logic in words, since the spec keeps [ ] and | for other things in steps."""
    line, end = "", None
    for token in tokens(parse_expression(expression)):
        text = {"||": "or", "&&": "and"}.get(token.type) or text_of(token)
        if token.parent and token.parent.type in ("array", "array_pattern"):
            text = {"[": "« ", "]": " »"}.get(token.type, text)
        is_apart = end is not None and token.start_byte > end and not line.endswith("(")
        line, end = line + " " * is_apart + text, token.end_byte
    line = markup.one_line(line)
    return markup.code(line) if _UNSAFE_IN_CODE.search(line) else f"`{line}`"
