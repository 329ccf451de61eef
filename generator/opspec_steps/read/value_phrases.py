"""The grammar of values. `patterns.py` explains the notation."""

import math
from collections.abc import Callable
from typing import Any

from opspec_model.sources.bikeshed.tables import COLUMNS
from opspec_steps.read.patterns import Rules
from opspec_steps.read.words import Word
from opspec_steps.tree import (
    IT,
    SAME_INDEX,
    THIS,
    AllowedTerm,
    AutoLink,
    ClauseTerm,
    InvocationTerm,
    LiteralTerm,
    MemberTerm,
    OperationTerm,
    OverItemsTerm,
    Term,
    VariableTerm,
    is_operation,
    operation,
)

ITEM = "(item|element|value|dimension|entry)"
ITEMS = "(items|elements|values|entries)"
_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_CONSTANTS = {"true": True, "false": False, "infinity": math.inf, "nan": math.nan}
_FUNCTIONS = {"ceiling": "ceil", "maximum": "max", "minimum": "min"} | {
    name: name
    for name in [
        "floor",
        "ceil",
        "round",
        "trunc",
        "abs",
        "sign",
        "sqrt",
        "exp",
        "log",
        "log2",
        "min",
        "max",
        "pow",
    ]
}
IT_EXISTS = ClauseTerm(IT, operation("exists", IT))

type _Property = Callable[[Term], Term]


def same[Value](value: Value) -> Value:
    return value


def doing(name: str) -> Callable[..., Term]:
    return lambda *operands: OperationTerm(name, operands)


def always(value: object) -> Callable[..., Any]:
    return lambda *_: value


def listed(terms: tuple[Term, ...]) -> Term:
    return OperationTerm("list", terms)


def _number(word: Word) -> Term | None:
    if len(word.text) > 40:
        return None
    return LiteralTerm(int(word.text) if word.text.isdecimal() else float(word.text))


def _negated(term: Term) -> Term:
    return LiteralTerm(-0.0) if term == LiteralTerm(0) else operation("negate", term)


def _function(name: Word, arguments: tuple[Term, ...]) -> Term | None:
    known = _FUNCTIONS.get(name.text)
    fits = known in ("min", "max") or len(arguments) == (2 if known == "pow" else 1)
    return OperationTerm(known, arguments) if known and fits else None


def _range(start: Term, end: Term, is_inclusive: bool) -> Term:
    return operation("range", start, operation("+", end, LiteralTerm(1)) if is_inclusive else end)


def _linked_property(link: AutoLink) -> _Property | None:
    if link.target.startswith(("allowed ", "required ")):
        return None
    if link.scope == "BufferSource":
        return lambda owner: operation("size", operation("bytes of", owner))
    if link == AutoLink("graph", "MLGraphBuilder"):
        return doing("graph")
    if link.scope in ("operator", "computational graph"):
        return lambda owner: operation("connections", owner, LiteralTerm(link.target.removesuffix("s")))
    if link.scope == "MLOperandDescriptor":
        return lambda owner: InvocationTerm(link, (operation("descriptor", owner),))
    return lambda owner: InvocationTerm(link, (owner,))


def _member(owner: Term, member: Word) -> Term:
    if member.scope == "MLOperand" and member.text in ("shape", "dataType"):
        return operation("shape" if member.text == "shape" else "data type", owner)
    return MemberTerm(owner, member.text, member.scope)


def _allowed(column: str, operand: Term | str | None = None) -> Term:
    return AllowedTerm(column, operand)


def _in_table(allowed: AllowedTerm, anchor: Word) -> Term:
    return AllowedTerm(allowed.column, allowed.operand, anchor.text)


def _choice(value: Term, condition: Term, other: Term) -> Term:
    return operation("choice", value, condition, other)


VALUE_RULES: Rules = {
    "primary": [
        ("<number>", _number),
        ("<variable>", lambda word: VariableTerm(word.text)),
        ("<string>", lambda word: LiteralTerm(word.text, word.scope)),
        *((name, always(LiteralTerm(number))) for number, name in enumerate(_NUMBERS)),
        *((name, always(LiteralTerm(value))) for name, value in _CONSTANTS.items()),
        ("failure", doing("failure")),
        ("(null|undefined|{{undefined}})", doing("absent")),
        ("this", always(THIS)),
        ("it", always(IT)),
        ("(its|their) <property>", lambda get: get(IT)),
        ("LP <choice> RP", same),
        ("« »", doing("list")),
        ("« <commas> [,] »", listed),
        ("<word> LP <commas> RP", _function),
        ("<link> LP <commas> RP", InvocationTerm),
        ("⌊ <value> ⌋", doing("floor")),
        ("⌈ <value> ⌉", doing("ceil")),
        ("<primary> (.|'s) <idl>", _member),
        ("<primary> 's <property>", lambda owner, get: get(owner)),
        ("<primary> size", doing("size")),
        ("<primary> LB (<string>|<idl>) RB", _member),
        ("<primary> LB <value> RB", doing("item")),
        ("<primary> <sup> <value> </sup>", doing("pow")),
    ],
    "property": [
        ("(size|length|number of (items|elements))", always(doing("size"))),
        (ITEMS, always(doing("items"))),
        ("(shape|dimensions)", always(doing("shape"))),
        ("rank", always(doing("rank"))),
        ("(datatype|data type)", always(doing("data type"))),
        ("descriptor", always(lambda owner: MemberTerm(owner, "[[descriptor]]"))),
        ("(maximum|largest) value", always(doing("largest"))),
        ("(minimum|lowest) value", always(doing("lowest"))),
        (f"first {ITEM}", always(lambda owner: operation("item", owner, LiteralTerm(0)))),
        (f"last {ITEM}", always(doing("last"))),
        ("indices", always(doing("indices"))),
        ("relevant realm", always(doing("realm"))),
        ("<link>", _linked_property),
        ("element count", always(doing("element count"))),
        ("value", always(same)),
    ],
    "factor": [
        ("<primary>", same),
        ("- <factor>", _negated),
        ("+ <factor>", same),
        ("<primary> (**|^) <factor>", doing("pow")),
        ("the [list|shape|string|value|sequence] <primary>", same),
        ("a [new] list [of] <primary>", lambda term: term if is_operation(term, "list") else None),
        (
            "(a|a new|a empty|a new empty|the empty) (list|array|sequence) [of <_type>] [for a scalar]",
            doing("list"),
        ),
        ("[a|a new] (clone|copy) of <factor>", doing("clone")),
        ("the number of (items|elements|values|entries) (in|of) <factor>", doing("element count")),
        ("the number of dimensions (in|of) <factor>", doing("rank")),
        (f"[the] sum of [[all] [of] [the] ({ITEMS}|dimensions) (in|of)] <factor>", doing("sum")),
        (f"[the] product of [[all] [of] [the] ({ITEMS}|dimensions) (in|of)] <factor>", doing("product")),
        (f"the (maximum|largest|greatest) {ITEM} in <factor>", doing("max")),
        (f"the (minimum|smallest|least) {ITEM} in <factor>", doing("min")),
        (
            f"the ({ITEM}|{ITEMS}) at the same (index|position|dimension [LP index RP]) (in|of|for) <factor>",
            lambda other: operation("item", other, SAME_INDEX),
        ),
        (f"the corresponding {ITEM} (in|of) <factor>", lambda other: operation("item", other, SAME_INDEX)),
        (f"the {ITEM} at [index] <sum> (in|of) <factor>", lambda index, of: operation("item", of, index)),
        ("the <property> of <factor>", lambda get, owner: get(owner)),
        ("the <property> of <quantified_list>", lambda get, owner: get(owner)),
        ("the absolute value of <factor>", doing("abs")),
        ("the floor of <factor>", doing("floor")),
        ("the ceiling of <factor>", doing("ceil")),
        ("the reverse of <factor>", doing("reversed")),
        ("<quantified>", same),
    ],
    "product": [
        ("<factor>", same),
        ("<product> (*|times|multiplied by) <factor>", doing("*")),
        ("<product> (/|divided by) <factor>", doing("/")),
        ("<product> % <factor>", doing("%")),
        ("<product> (modulo|mod) <factor>", doing("modulo")),
    ],
    "sum": [
        ("<product>", same),
        ("<sum> (+|plus) <product>", doing("+")),
        ("<sum> (-|minus) <product>", doing("-")),
    ],
    "value": [
        ("<sum>", same),
        ("<range>", same),
        ("<allowed>", same),
        ("the result of <invocation>", same),
        (
            "the (maximum|larger|largest|greater|greatest) of <several>",
            lambda terms: OperationTerm("max", terms),
        ),
        (
            "the (minimum|smaller|smallest|lesser|least) of <several>",
            lambda terms: OperationTerm("min", terms),
        ),
        ("the (maximum|largest) of <factor>", doing("max")),
        ("the (minimum|smallest) of <factor>", doing("min")),
        ("the sum of <several>", lambda terms: operation("sum", listed(terms))),
        ("the product of <several>", lambda terms: operation("product", listed(terms))),
        ("the concatenation of <several>", lambda terms: OperationTerm("joined", terms)),
        ("<sum> (followed by|concatenated with) <value>", doing("joined")),
        ("the result of dividing <sum> by <sum>", doing("/")),
        ("the result of multiplying <sum> (by|and|with) <sum>", doing("*")),
        ("the result of adding <sum> (to|and) <sum>", doing("+")),
        ("the result of subtracting <sum> from <sum>", lambda by, of: operation("-", of, by)),
        ("the remainder of [dividing] <sum> [divided] by <sum>", doing("%")),
        ("<sum> [,] rounded down", doing("floor")),
        ("<sum> [,] rounded up", doing("ceil")),
        ("(<factor>|<range>) [,] (reversed|in (reverse|descending) order)", doing("reversed")),
        ("<factor> with <trimming> removed", lambda of, trim: trim(of)),
        ("<factor> without <trimming>", lambda of, trim: trim(of)),
        (f"the first <sum> ({ITEMS}|dimensions) of <factor>", lambda count, of: operation("head", of, count)),
        (f"the last <sum> ({ITEMS}|dimensions) of <factor>", lambda count, of: operation("tail", of, count)),
        (
            f"a [new] list (of|with|containing) <sum> "
            f"({ITEMS} [,] [all|each] [equal to|set to]|copies of) <sum>",
            doing("repeated"),
        ),
        (
            "the reversed (sequence|list) of [all] [the] indices (for|of) <factor>",
            lambda of: operation("reversed", operation("indices", of)),
        ),
        (
            "the height and width dimensions of <factor>",
            lambda of: operation("height and width", of, MemberTerm(VariableTerm("options"), "layout")),
        ),
        ("a new <idl> [in <primary>]", lambda name, *realm: operation("new", LiteralTerm(name.text), *realm)),
        (
            "a [new] list of (size|length) <sum> [,] (filled with|with (all items|each item) [set to]) <sum>",
            doing("repeated"),
        ),
        ("a new <idl> initialized to <value>", lambda _, value: operation("clone", value)),
        (
            "a [new] operator for [the] <primary> [operation|operator] "
            "[[,] (given|and|with) <arguments> [as parameters]]",
            lambda name, given=(): operation("operator", name, *given),
        ),
        ("the element size of <primary>", doing("element size")),
        (
            "the element size of one of the <_idl_name> types that matches <primary> according to <_table>",
            doing("element size"),
        ),
        (
            "the set of <_word> <float_format> floating point values except - <_zero> , "
            "but with the special values <primary> and <primary> added",
            doing("floats"),
        ),
        (
            "the number in <primary> that is closest to <primary> , selecting the number with a even "
            "significand if there are two equally close values",
            doing("closest"),
        ),
    ],
    "trimming": [
        (
            f"(the|its) last <sum> ({ITEMS}|dimensions)",
            lambda count: lambda of: operation("less tail", of, count),
        ),
        (
            f"(the|its) first <sum> ({ITEMS}|dimensions)",
            lambda count: lambda of: operation("less head", of, count),
        ),
        (f"(the|its) last {ITEM}", always(lambda of: operation("less tail", of, LiteralTerm(1)))),
        (f"(the|its) first {ITEM}", always(lambda of: operation("less head", of, LiteralTerm(1)))),
        (f"the {ITEM} at [index] <sum>", lambda index: lambda of: operation("less item", of, index)),
        (
            f"the <_word> dimensions LP [the] last <sum> {ITEMS} RP",
            lambda count: lambda of: operation("less tail", of, count),
        ),
    ],
    "range": [
        (
            "the range [from|of] <sum> to <sum> ([,] exclusive|LP exclusive RP)",
            lambda a, b: _range(a, b, False),
        ),
        ("the exclusive range [from] <sum> to <sum> [[,] exclusive]", lambda a, b: _range(a, b, False)),
        (
            "the [inclusive] range [from|of] <sum> to <sum> [[,] inclusive|LP inclusive RP]",
            lambda a, b: _range(a, b, True),
        ),
        ("the range LB <sum> , <sum> RP", lambda a, b: _range(a, b, False)),
        ("the range LB <sum> , <sum> RB", lambda a, b: _range(a, b, True)),
    ],
    "column": [
        ("allowed (data type|data types|types)", always(COLUMNS[0])),
        ("required (data type|data types|types)", always(COLUMNS[1])),
        ("allowed (rank|ranks)", always(COLUMNS[2])),
        ("required (rank|ranks)", always(COLUMNS[3])),
    ],
    "allowed": [
        ("[its|their|the|a] <column>", _allowed),
        ("[the] output [tensor|operand] 's <column>", lambda column: _allowed(column, "output")),
        ("the <column> (of|for) the output [tensor|operand]", lambda column: _allowed(column, "output")),
        ("<primary> 's <column>", lambda operand, column: _allowed(column, operand)),
        ("the <column> (of|for) <primary>", _allowed),
        ("<allowed> LP (according to|see|in|per) <anchor> RP", _in_table),
        ("<allowed> [,] (according to|in|per) <anchor>", _in_table),
    ],
    # What a step may assign or return.
    "choice": [
        ("<value>", same),
        ("[either] [equal to] <value> [,] if <condition> <alternative>", _choice),
        ("<value> [,] if (given|present|passed) <alternative>", lambda a, b: _choice(a, IT_EXISTS, b)),
        ("a new list , <choice>", same),
        ("whether [or not] <condition>", same),
        (
            "(a|the) [new] list (of|containing) <value> for each <variable> (of|in) <value>",
            lambda body, name, source: OverItemsTerm("list", name.text, source, body),
        ),
    ],
    "alternative": [
        ("[,|;] (or|and) <value> [,] otherwise", same),
        ("(,|;) <value> otherwise", same),
        ("[,|;] [or|and] (otherwise|else) [,] <choice>", same),
        ("(,|;) [or] <value> if <condition> <alternative>", _choice),
    ],
    "float_format": [(f"binary{bits}", always(LiteralTerm(f"float{bits}"))) for bits in (16, 32, 64)],
    "_type": [("(<idl>|[unsigned] integers|numbers)", always(True))],
    "_idl_name": [("<idl>", same)],
    "_table": [("<anchor>", same)],
    "_word": [("<word>", same)],
    "_zero": [("<number>", lambda word: word.text == "0" or None)],
}
