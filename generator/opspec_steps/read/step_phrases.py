"""The grammar of a step's sentences. Each rule's value is a body; an empty one stands for the substeps."""

from collections.abc import Callable
from dataclasses import replace

from opspec_steps.read.condition_phrases import negation
from opspec_steps.read.patterns import Rules
from opspec_steps.read.value_phrases import ITEM, ITEMS, always, listed, same
from opspec_steps.read.words import Word
from opspec_steps.tree import (
    AssertStep,
    AssignStep,
    Body,
    EvaluateStep,
    ForEachStep,
    GroupStep,
    IfStep,
    JumpStep,
    LiteralTerm,
    MemberTerm,
    OperationTerm,
    OtherwiseStep,
    PronounTerm,
    RethrowStep,
    ReturnStep,
    SwitchStep,
    Term,
    ThrowStep,
    VariableTerm,
    WhileStep,
    is_operation,
    operation,
)

NOTHING: Body = (EvaluateStep(LiteralTerm(True)),)
_ONE = LiteralTerm(1)


def _is_place(term: Term) -> bool:
    if isinstance(term, OperationTerm) and term.name == "list":
        return all(map(_is_place, term.operands))
    named = isinstance(term, VariableTerm | MemberTerm | PronounTerm)
    return named or is_operation(term, "item", "last", "shape", "data type", "connections")


def _assign(target: Term, value: Term) -> Body | None:
    return (AssignStep(target, value),) if _is_place(target) else None


def _assign_each(targets: tuple[Term, ...], value: Term) -> Body | None:
    return tuple(AssignStep(target, value) for target in targets) if all(map(_is_place, targets)) else None


def _update(name: str) -> Callable[..., Body | None]:
    return lambda target, by=_ONE: _assign(target, operation(name, target, by))


def effect(name: str) -> Callable[..., Body]:
    return lambda *operands: (EvaluateStep(OperationTerm(name, operands)),)


def _append(item: Term, to: Term) -> Body:
    return effect("extend" if is_operation(item, "items") else "append")(to, item)


def _prepend(item: Term, to: Term) -> Body:
    return effect("extend front" if is_operation(item, "items") else "prepend")(to, item)


def _add(value: Term, to: Term) -> Body | None:
    return _append(value, to) if is_operation(to, "connections") else _assign(to, operation("add", to, value))


def _remove_item(term: Term) -> Body | None:
    if not (isinstance(term, OperationTerm) and term.name == "item"):
        return None
    return effect("replace")(term.operands[0], OperationTerm("less item", term.operands))


def _for_each(name: Word, source: Term, body: Body) -> Body:
    return (ForEachStep(name.text, source, body),)


def _if(condition: Term, body: Body) -> Body:
    return (IfStep(condition, body),)


def _then(first: Body, second: Body) -> Body:
    return first + second


STEP_RULES: Rules = {
    "step": [
        ("<sentence> [.|:|;]", same),
        ("<sentence> . <step>", _then),
    ],
    "sentence": [
        ("<actions>", same),
        ("(otherwise|else) [,] <actions>", lambda body: (OtherwiseStep(body),)),
        ("(otherwise|else) <substeps>", lambda body: (OtherwiseStep(body),)),
        (
            "if <condition> <consequence> (,|;) (otherwise|else) [,] <actions>",
            lambda c, a, b: (IfStep(c, a, b),),
        ),
        ("assert [:|that] <condition>", lambda condition: (AssertStep(condition),)),
        ("(switch|depending) on [the value of] <value>", lambda subject: (SwitchStep(subject),)),
        ("(run|perform) (these|the following) (steps|substeps)", always((GroupStep(()),))),
        ("<_remark>", always(NOTHING)),
    ],
    "actions": [
        # An error passes up through a caller in any case.
        ("if (that|this) throws [a (error|exception)] [,] [then] <_rethrow>", always((RethrowStep(),))),
        ("if <condition> <consequence>", _if),
        ("unless <condition> <consequence>", lambda condition, body: _if(negation(condition), body)),
        (f"for (each|every) [{ITEM}|index|axis] <variable> (of|in) <value> <consequence>", _for_each),
        ("while <condition> <consequence>", lambda condition, body: (WhileStep(condition, body),)),
        ("repeat <substeps>", lambda body: (WhileStep(LiteralTerm(True), body),)),
        ("repeat [,] while <condition> <consequence>", lambda condition, body: (WhileStep(condition, body),)),
        ("<action>", same),
        ("<action> (and|, and|, then|, and then|and then|;) <actions>", _then),
        ("<ending> [,] if <condition>", lambda body, condition: _if(condition, body)),
        ("<ending> [,] unless <condition>", lambda body, condition: _if(negation(condition), body)),
    ],
    "consequence": [("[,] [then] <actions>", same), ("<substeps>", same)],
    "substeps": [("[,] [then] [(run|perform|do) (these|the following) [steps|substeps]] :", always(()))],
    "ending": [
        ("throw [a] [new] <idl> [exception]", lambda name: (ThrowStep(name.text),)),
        ("throw [a] [new] <string> [{{DOMException}}]", lambda name: (ThrowStep(name.text),)),
        ("throw [a] typeerror", always((ThrowStep("TypeError"),))),
        ("return <choice>", lambda value: (ReturnStep(value),)),
        ("(return|abort these steps)", always((ReturnStep(operation("absent")),))),
        ("break", always((JumpStep("break"),))),
        ("continue", always((JumpStep("continue"),))),
    ],
    "action": [
        ("<ending>", same),
        ("let <binding>", lambda body: tuple(replace(step, declares=True) for step in body)),
        ("set <value> to <choice>", _assign),
        ("set <several> to <choice>", _assign_each),
        (
            "set <value> to <arguments>",
            lambda target, terms: (
                _assign(target, listed(terms)) if is_operation(target, "connections") else None
            ),
        ),
        ("(increment|increase) <primary> [by <value>]", _update("+")),
        ("(decrement|decrease) <primary> [by <value>]", _update("-")),
        ("multiply <primary> by <value>", _update("*")),
        ("divide <primary> by <value>", _update("/")),
        ("subtract <value> from <primary>", lambda by, target: _update("-")(target, by)),
        ("add [the value of] <value> to <primary>", _add),
        ("add to <primary> [the value of] <value>", lambda to, value: _add(value, to)),
        ("append <choice> [,] to <primary>", _append),
        ("append <sum>", effect("append to nothing")),
        ("(append|add) <several> to <primary>", lambda terms, to: effect("extend")(to, listed(terms))),
        ("prepend <choice> [,] to <primary>", _prepend),
        ("extend <primary> (with|by) <value>", effect("extend")),
        (
            "insert <value> (into|in) <primary> (before|at) [index] <value>",
            lambda item, to, at: effect("insert")(to, at, item),
        ),
        (
            "insert <value> (before|at) [index] <sum> (into|in|of) <primary>",
            lambda item, at, to: effect("insert")(to, at, item),
        ),
        ("remove <trimming> (from|of|in) <primary>", lambda trim, of: effect("replace")(of, trim(of))),
        ("remove <value> from <primary>", lambda item, of: effect("remove")(of, item)),
        ("remove <primary>", _remove_item),
        (
            f"reverse [the order of [the] {ITEMS} (in|of)] <primary>",
            lambda of: effect("replace")(of, operation("reversed", of)),
        ),
        (
            "sort <primary> [in (ascending|increasing) order]",
            lambda of: effect("replace")(of, operation("sorted", of)),
        ),
        ("swap <primary> (and|with) <primary>", lambda a, b: _assign(listed((a, b)), listed((b, a)))),
        (
            "round <primary> to the nearest integer , choosing the even integer if it lies halfway "
            "between two [, and choosing + <_zero> rather than - <_zero>]",
            lambda target: _assign(target, operation("round to even", target)),
        ),
        ("do nothing", always(NOTHING)),
        ("(run|invoke|perform) <invocation>", lambda term: (EvaluateStep(term),)),
        ("<invocation>", lambda term: (EvaluateStep(term),)),
    ],
    "binding": [
        ("<primary> be [to|equal to] <choice>", _assign),
        (
            "<primary> be <choice> (,|and|, and) <binding>",
            lambda target, value, rest: _assign(target, value) and (AssignStep(target, value), *rest),
        ),
        ("<several> (both|all|each) be <choice>", _assign_each),
        ("<several> be <several> [,] [respectively]", lambda a, b: _assign(listed(a), listed(b))),
    ],
    "_rethrow": [("(rethrow|re-throw|re - throw) (it|(the|that) (error|exception))", always(True))],
    # Sentences that only spell out what the one before them already says.
    "_remark": [
        ("empty dimensions yield a <variable> of <number>", lambda _, number: number.text == "1" or None),
        (
            "the two special values <variable> and <variable> are considered to have even significands "
            "for this purpose",
            always(True),
        ),
        ("implementations may impose a (smaller|lower) upper bound", always(True)),
    ],
    "case": [("<choices> [:]", same), ("(otherwise|default|anything else) [:]", always(()))],
    "defining_condition": [("<condition> [.]", same)],
    "description": [("<described> [.] [<_remark> [.]]", same)],
    # A cell of a table of limits is a predicate of a data type or a rank.
    "cell": [
        (
            "(any|n|any rank|any data type|specified as part of operation steps)",
            always(always(LiteralTerm(True))),
        ),
        ("same [type|rank] as <primary>", lambda other: lambda subject: operation("same as", subject, other)),
        ("<sum> (to n|or n|or greater|or more)", lambda low: lambda subject: operation(">=", subject, low)),
        (
            "<sum> to <value>",
            lambda low, high: (
                lambda subject: operation(
                    "and", operation(">=", subject, low), operation("<=", subject, high)
                )
            ),
        ),
        (
            "maximum of <several>",
            lambda terms: lambda subject: operation("=", subject, OperationTerm("max", terms)),
        ),
        ("<choices>", lambda terms: lambda subject: operation("contains", listed(terms), subject)),
    ],
}
