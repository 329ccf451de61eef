"""Writes a tree as Bikeshed, in WebNN's words. Reading the text gives the tree back."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator

from opspec_model.errors import Location
from opspec_steps.print.term_words import CLOSED, SENTENCE, clause, value
from opspec_steps.tree import (
    IT,
    AssertStep,
    AssignStep,
    Body,
    EvaluateStep,
    ForEachStep,
    GroupStep,
    IfStep,
    JumpStep,
    OperationTerm,
    RethrowStep,
    ReturnStep,
    Statement,
    SwitchStep,
    Term,
    ThrowStep,
    WhileStep,
    is_operation,
)

type OriginMarker = Callable[[Location], str]
"""Gives text that a line carries along, to show later where the line came from."""

_VARIABLE = re.compile(r"\|(\w+)\|")
_INDENT = "    "


def stringify(body: Body, mark: OriginMarker | None = None) -> list[str]:
    """Return the lines of a numbered list."""
    return list(_Stringifier(mark).body(body, is_outermost=True))


def excusing_unused(lines: list[str], others: Collection[str]) -> list[str]:
    """Mark each variable that occurs only once, of which Bikeshed would warn. `others` occur elsewhere."""
    counts = Counter([*others, *(name for line in lines for name in _VARIABLE.findall(line))])

    def spelled(match: re.Match[str]) -> str:
        return match[0] if counts[match[1]] > 1 else f"<var ignore>{match[1]}</var>"

    return [_VARIABLE.sub(spelled, line) for line in lines]


class _Stringifier:
    def __init__(self, mark: OriginMarker | None) -> None:
        self._mark = mark

    def body(self, body: Body, is_outermost: bool = False) -> Iterator[str]:
        for step in body:
            match step:
                case IfStep():
                    yield from self._branches(step, "If", is_outermost)
                case SwitchStep(subject, cases):
                    yield self._item(f"Switch on {value(subject)}:", step)
                    yield from _indented(["<dl class=switch>", *_indented(self._cases(cases)), "</dl>"])
                case ForEachStep(variable, source, inner):
                    items = (
                        f"in {value(source, SENTENCE)}"
                        if is_operation(source, "range")
                        else f"of {value(source, CLOSED)}"
                    )
                    yield from self._block(f"[=list/For each=] |{variable}| {items}:", step, inner)
                case GroupStep(inner, label):
                    yield from self._block(f"*{label}:*", step, inner)
                case RethrowStep():
                    yield _INDENT + self._item(_sentence(step), step)
                case _:
                    yield self._item(_sentence(step), step)

    def _item(self, text: str, step: Statement, bullet: str = "1.") -> str:
        return f"{bullet} {text}{self._mark(step.origin) if self._mark and step.origin else ''}"

    def _block(self, head: str, step: Statement, body: Body) -> list[str]:
        return [self._item(head, step), *_indented(self.body(body))]

    def _branches(self, step: IfStep, opening: str, is_outermost: bool = False) -> Iterator[str]:
        """A branch of one simple step becomes one sentence, and a chain of branches is not nested."""
        head, subject = f"{opening} {clause(step.condition)}, then", _tested_for_existence(step.condition)
        if sentence := _simple(step.body, subject):
            yield self._item(f"{head} {sentence}", step.body[0])
        else:
            lines = self._block(f"{head}:", step, step.body)
            is_about_it = is_outermost and is_operation(step.condition, "exists")
            yield from _with_its(lines, value(subject)) if is_about_it and subject else lines
        match step.otherwise:
            case (GroupStep((IfStep() as following,)),):
                yield from self._branches(following, "Otherwise, if")
            case (GroupStep(body),) if sentence := _simple(body):
                yield self._item(f"Otherwise, {sentence}", body[0])
            case (GroupStep(body) as group,):
                yield from self._block("Otherwise:", group, body)

    def _cases(self, cases: Body) -> Iterator[str]:
        for case in cases:
            match case:
                case IfStep(OperationTerm("or", (OperationTerm("=", (_, label)),)), body):
                    yield self._item(value(label), case, ":")
                    lines = list(self.body(body))
                    yield from (
                        [f":: {lines[0].removeprefix('1. ')}"]
                        if len(lines) == 1
                        else ["::", *_indented(lines)]
                    )
                case _:
                    raise ValueError(f"{case} is no case with one label")


def _indented(lines: Iterator[str] | list[str]) -> list[str]:
    return [_INDENT + line for line in lines]


def _tested_for_existence(condition: Term) -> Term | None:
    match condition:
        case OperationTerm("exists", (subject,)) | OperationTerm(
            "not", (OperationTerm("exists", (subject,)),)
        ):
            return subject
    return None


def _with_its(lines: list[str], subject: str) -> list[str]:
    """Directly under "If X exists", the first steps that test a property of X call it "its"."""
    opening = f"{_INDENT}1. If {subject}'s "
    for index, line in enumerate(lines[1:], 1):
        if line.startswith(opening):
            lines[index] = line.replace(f"{subject}'s", "its", 1)
        elif not line.startswith(2 * _INDENT):
            break
    return lines


def _simple(body: Body, subject: Term | None = None) -> str | None:
    """Return the words of a body that can end the sentence of its branch, or else None."""
    if len(body) != 1 or isinstance(body[0], IfStep | SwitchStep | ForEachStep | GroupStep):
        return None
    sentence = _sentence(body[0], subject)
    return None if re.search(r"\b[Ii]f ", sentence) else _lowered(sentence)


def _lowered(sentence: str) -> str:
    return re.sub(r"^(\[=\w+/)?\w", lambda start: start[0].lower(), sentence)


def _sentence(step: Statement, subject: Term | None = None) -> str:
    """Word a step that has no list of substeps. Where it sets or adds `subject`, it says "it"."""
    match step:
        case AssignStep(target, given, declares=True):
            return f"Let {value(target)} be {value(given, SENTENCE)}."
        case AssignStep(target, given):
            return f"Set {value(IT if target == subject else target)} to {value(given, SENTENCE)}."
        case EvaluateStep(OperationTerm("append", (OperationTerm("connections") as to, item))):
            return f"Add {value(IT if item == subject else item)} to {value(to)}."
        case EvaluateStep(OperationTerm("append", (to, item))):
            return f"[=list/Append=] {value(item)} to {value(to)}."
        case EvaluateStep(OperationTerm("extend", (to, items))):
            return f"[=list/Extend=] {value(to)} with {value(items)}."
        case EvaluateStep(OperationTerm("replace", (items, OperationTerm("sorted", wording=order)))):
            return f"Sort {value(items)} in {order} order."
        case EvaluateStep(OperationTerm("replace", (items, OperationTerm("reversed")))):
            return f"Reverse the order of the items in {value(items)}."
        case WhileStep(condition, (only,)):
            return f"While {clause(condition)}, {_lowered(_sentence(only))}"
        case ReturnStep(result):
            return f"Return {value(result, SENTENCE)}."
        case ThrowStep("TypeError"):
            return "[=exception/Throw=] a {{TypeError}}."
        case ThrowStep(name):
            return f'[=exception/Throw=] an "{{{{{name}}}}}" {{{{DOMException}}}}.'
        case RethrowStep():
            return "If that [=exception/throws=] an error, then re-[=exception/throw=] the error."
        case AssertStep(condition):
            return f"[=Assert=]: {clause(condition)}."
        case JumpStep(kind):
            return f"[=iteration/{kind.capitalize()}=]."
    raise ValueError(f"there are no words for {step}")
