"""The stringifier's words for terms: `value` gives a noun phrase, and `clause` a condition."""

from collections.abc import Sequence
from dataclasses import replace

from opspec_model.sources.bikeshed import markup
from opspec_model.values.js_values import plain_literal
from opspec_steps.tree import (
    IT,
    THIS,
    AllowedTerm,
    InvocationTerm,
    LiteralTerm,
    MemberTerm,
    OperationTerm,
    OverItemsTerm,
    Term,
    VariableTerm,
    VerbatimTerm,
    operation,
    substituted,
)

# How tightly a phrase holds together. One that is looser than its place needs brackets or a variable.
SENTENCE, WORDS, SUM, PRODUCT, SIGNED, CLOSED, PATH = range(7)

ANY_OF = "any of"
"""The wording of an `or` whose parts say the same of several operands."""
_TIGHTNESS = {"+": SUM, "-": SUM, "*": PRODUCT, "/": PRODUCT, "%": PRODUCT, "negate": SIGNED}
_PROPERTIES = {
    "shape": "[=MLOperand/shape=]",
    "data type": "[=MLOperand/dataType=]",
    "rank": "[=MLOperand/rank=]",
    "size": "[=list/size=]",
    "items": "[=list/items=]",
    "largest": "maximum value",
}
_ORDERINGS = {"<": "less than", ">": "greater than"}
_ORDERINGS |= {f"{sign}=": f"{words} or equal to" for sign, words in _ORDERINGS.items()}


def series(items: Sequence[str], conjunction: str = "and") -> str:
    """Join items as the specification does, with a comma before the last of three or more."""
    *rest, last = items
    if not rest:
        return last
    return f"{', '.join(rest)}{',' if rest[1:] else ''} {conjunction} {last}"


def value(term: Term, place: int = WORDS) -> str:
    match term:
        case VerbatimTerm(text):
            return text
        case VariableTerm(name):
            return "[=this=]" if term == THIS else f"|{name}|"
        case MemberTerm(owner, name, dictionary):
            return f"{value(owner)}.{markup.idl_link(dictionary, name)}"
        case LiteralTerm(str(text), enum):
            return markup.idl_link(enum, f'"{text}"') if enum else f'"{markup.text(text)}"'
        case LiteralTerm(number):
            return plain_literal(number)
        case InvocationTerm():
            return f"the result of {_invocation(term)}"
        case OperationTerm(name):
            return f"({_operation(term)})" if _TIGHTNESS.get(name, PATH) < place else _operation(term)
    assert term == IT, term
    return "it"


def _operation(term: OperationTerm) -> str:
    match term.name, term.operands:
        case "+" | "-" | "*" | "/" | "%" as sign, (left, right):
            return f"{value(left, _TIGHTNESS[sign])} {sign} {value(right, _TIGHTNESS[sign] + 1)}"
        case "negate", (inner,):
            return f"-{value(inner, CLOSED)}"
        case "list", items if term.wording == "series":
            return series([value(item) for item in items])
        case "list", () if term.wording == "new":
            return "a new [=/list=]"
        case "list", items:
            return f"« {', '.join(map(value, items))} »" if items else "« »"
        case name, (owner,) if name in _PROPERTIES:
            return f"{value(owner, CLOSED)}'s {_PROPERTIES[name]}"
        case "connections", (owner, LiteralTerm(side)):
            return f"{value(owner)}'s [=operator/{term.wording or side}=]"
        case "item", (items, index):
            return f"{value(items)}[{value(index)}]"
        case "sum" | "product" as name, (items,):
            return f"the {name} of {value(items)}"
        case "range", (start, end):
            return f"[=the range=] {value(start)} to {value(end)}, exclusive"
        case "clone", (items,):
            return f"a [=list/clone=] of {value(items)}"
        case "choice", (chosen, condition, other):
            test = (
                f"it {_presence(chosen)}" if condition == operation("exists", chosen) else clause(condition)
            )
            return f"{value(chosen)} if {test}, or {value(other)} otherwise"
        case "operator", (name, *given):
            return f"an [=operator=] for the {value(name)} operation, given {series([*map(value, given)])}"
        case "absent", ():
            return term.wording or "undefined"
    return f"{term.name}({', '.join(map(value, term.operands))})"


def _link(term: InvocationTerm) -> str:
    return f"[={'/'.join(filter(None, (term.link.scope, term.link.target)))}=]"


def _invocation(term: InvocationTerm) -> str:
    first, last = ("", "to") if term.link.target == "casting" else term.joints
    return " ".join(filter(None, (_link(term), first, series([*map(value, term.arguments)], last))))


def clause(condition: Term, holds: bool = True) -> str:
    """Word a condition or, unless it `holds`, its negation."""
    verb = "is" if holds else "is not"
    match condition:
        case OperationTerm("not", (inner,)):
            return clause(inner, not holds)
        case OverItemsTerm(kind, variable, source, body):
            word = "no" if not holds else "any" if kind == "any" else "every"
            subject = VerbatimTerm(f"{word} [=list/item=] in {value(source)}")
            return clause(substituted(body, VariableTerm(variable), subject))
        case InvocationTerm(_, (OperationTerm("as shape", (one,)), OperationTerm("as shape", (other,)))):
            return f"{value(one)} {verb} {_link(condition)} to {value(other)}"
        case InvocationTerm(_, (subject,)):
            return f"{value(subject)} {verb} a {_link(condition)}"
        case OperationTerm("or", tests) if condition.wording == ANY_OF:
            return _any_of(tests)
        case OperationTerm(
            "or", (OperationTerm("=", (subject, one)), OperationTerm("=", (_, other))), "either"
        ):
            words = "either {} or {}" if holds else "neither {} nor {}"
            return f"{value(subject)} is {words.format(value(one), value(other))}"
        case OperationTerm("and", (OperationTerm("exists", (VariableTerm() as given,)), rest)):
            return f"{value(given)} is given and {clause(substituted(rest, given, IT))}"
        case OperationTerm("and" | "or" as joint, parts):
            return f" {joint} ".join(map(clause, parts))
        case OperationTerm("contains", (collection, subject)):
            return _containment(collection, subject, holds, condition.wording)
        case OperationTerm("=", (InvocationTerm() as invocation, LiteralTerm(False))):
            return f"{_invocation(invocation)} returns false"
        case OperationTerm("=", (left, right), wording):
            is_literal = isinstance(right, LiteralTerm) or wording == "literal"
            relation = "[=list/equal=] to " if wording == "lists" else "" if is_literal else "equal to "
            return f"{value(left)} {verb} {relation}{value(right)}"
        case OperationTerm(sign, (left, right)) if sign in _ORDERINGS:
            return f"{value(left)} {verb} {_ORDERINGS[sign]} {value(right)}"
        case OperationTerm("is empty", (items,)):
            return f"{value(items)} [=list/{verb} empty=]"
        case OperationTerm("exists", (subject,)):
            return f"{value(subject)} {_presence(subject, holds)}"
        case OperationTerm("has duplicates", (items,)):
            return f"{value(items)} {'contains' if holds else 'does not contain'} duplicate values"
        case OperationTerm("is a", (subject, LiteralTerm(kind)), ""):
            return f"{value(subject)} {verb} a {kind}"
        case OperationTerm("is integer" | "is list" | "is a", (subject, *_), noun):
            usual = "a list" if condition.name == "is list" else "an integer"
            return f"{value(subject)} {verb} {noun or usual}"
        case OperationTerm("can not build", (builder,)):
            return f"{value(builder)} [=MLGraphBuilder/can not build=]"
    raise ValueError(f"there are no words for {condition}")


def _presence(subject: Term, holds: bool = True) -> str:
    """An argument is given, whereas a member of a dictionary exists."""
    if isinstance(subject, VariableTerm):
        return "is given" if holds else "is not given"
    return "[=map/exists=]" if holds else "does not [=map/exist=]"


def _containment(collection: Term, subject: Term, holds: bool, wording: str) -> str:
    said = f"{value(subject)} {'is' if holds else 'is not'}"
    match collection:
        case AllowedTerm(table=None) | AllowedTerm("allowed ranks"):
            return f"{said} its [=/allowed rank=]"
        case AllowedTerm(table=table):
            return f"{said} one of its [=/allowed data types=] (according to [this table](#{table}))"
        case OperationTerm("list", items) if wording:
            names = [value(item) for item in items]
            return f"{said} one of {', '.join(names) if wording == 'commas' else series(names, 'or')}"
    verb = "[=list/contains=]" if holds else "does not [=list/contain=]"
    return f"{value(collection)} {verb} {value(subject)}"


def _any_of(tests: Sequence[Term]) -> str:
    """Say once what each test says of its own operand. An optional one is first tested to exist."""
    operands = []
    for test in tests:
        match test:
            case OperationTerm("and", (OperationTerm("exists", (operand,)), _)):
                operands.append(f"{value(operand)} (if it {_presence(operand)})")
            case OperationTerm("=", (InvocationTerm(_, (*_, operand)), _)):
                operands.append(value(operand))
            case OperationTerm("not", (OperationTerm("contains", (_, OperationTerm(_, (operand,)))),)):
                operands.append(value(operand))
    first = tests[0]
    match first.operands[1] if isinstance(first, OperationTerm) and first.name == "and" else first:
        case OperationTerm("=", (InvocationTerm(_, (*others, _)) as invocation, result)):
            subject = VerbatimTerm(f"any of {series(operands)}")
            return clause(operation("=", replace(invocation, arguments=(*others, subject)), result))
        case OperationTerm("not", (OperationTerm("contains", (allowed, OperationTerm(aspect))),)):
            subject = VerbatimTerm(f"the {_PROPERTIES[aspect]} of any of {series(operands, 'or')}")
            return clause(operation("contains", allowed, subject), holds=False)
    raise ValueError(f"there are no words for {first}")
