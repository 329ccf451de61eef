"""Reads an algorithm's steps into a tree. A sentence that fits no pattern is reported, never guessed at."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from opspec_steps.read.algorithms import Algorithm, SourceStep
from opspec_steps.read.condition_phrases import CONDITION_RULES
from opspec_steps.read.patterns import PatternTable
from opspec_steps.read.platform_phrases import PLATFORM_RULES
from opspec_steps.read.references import Discourse, UnclearReference
from opspec_steps.read.series_phrases import SERIES_RULES
from opspec_steps.read.step_phrases import NOTHING, STEP_RULES
from opspec_steps.read.value_phrases import VALUE_RULES
from opspec_steps.read.words import Word, split_words
from opspec_steps.tree import (
    IT,
    AbortableStep,
    AssignStep,
    Body,
    DeferredStep,
    ForEachStep,
    GroupStep,
    IfStep,
    JumpStep,
    LiteralTerm,
    OperationTerm,
    OtherwiseStep,
    ReturnStep,
    Statement,
    SwitchStep,
    Term,
    ThrowStep,
    VariableTerm,
    WhileStep,
    chained,
    operation,
    substituted,
    with_terms,
)

SUBJECT = VariableTerm("value")
"""What a description or a table's cell speaks of."""

_RULES = {**VALUE_RULES, **SERIES_RULES, **CONDITION_RULES, **STEP_RULES}
_TABLE = PatternTable(
    _RULES | {name: [*rows, *_RULES.get(name, ())] for name, rows in PLATFORM_RULES.items()}
)
_LABEL = re.compile(
    r"(?:(?:\*|_|<em>|<i>)+(?!if|otherwise|else|for|while|unless|repeat|when)|(?=calculate|compute|make|validate|check))"
    r"[a-z][a-z ,'-]*(?:[*_]|</em>|</i>)*:(?:[*_]|</em>|</i>)*",
    re.I,
)
_ASIDE = re.compile(r"(?:^|(?<=\.) )(?:Note|NOTE|Issue(?:\([^()]*\))?):.*")
_FOLLOWING = re.compile(r"(any|all) of the following(?: conditions)? (?:(?:is|are) (?:true|met)|holds?)")
_WITH_BODY = IfStep | OtherwiseStep | GroupStep | ForEachStep | WhileStep | DeferredStep | AbortableStep


@dataclass(frozen=True)
class ParsedAlgorithm:
    body: Body
    """The body leaves out the steps that are unread."""
    unread: tuple[SourceStep, ...]


@lru_cache(maxsize=1024)
def parse_algorithm(algorithm: Algorithm) -> ParsedAlgorithm:
    """Return the algorithm's tree, and give each of its source's steps the part that it says."""
    unread: list[SourceStep] = []
    body = _body(algorithm.steps, Discourse(), unread)
    return ParsedAlgorithm(body, tuple(sorted(unread, key=lambda step: step.line)))


def parse_step(step: SourceStep) -> Body | None:
    """Parse one step's own sentences, with its pronouns as they stand and without its substeps."""
    if step.role == "condition":
        condition = _parse("defining_condition", step.text)
        return condition and (ReturnStep(condition),)
    if step.role == "state":
        condition = _parse("defining_condition", step.text)
        return condition and (ReturnStep(substituted(condition, IT, SUBJECT)),)
    if step.role == "description":
        predicate = _parse("description", step.text)
        return predicate and (ReturnStep(predicate(SUBJECT)),)
    if step.role not in ("step", "paragraph"):
        return None
    text = _ASIDE.sub("", step.text)
    if step.text and not text:
        return NOTHING
    if bulleted := _bulleted(step):
        joint = " or " if bulleted[1] == "any" else " and "
        conditions = joint.join(f"({child.text.rstrip('.,;')})" for child in step.children)
        text = text.replace(bulleted[0], conditions)
    elif step.children and not step.cases and not text.endswith((":", ".")):
        text += ":"
    body: Body | None = _parse("step", text)
    return body or ((GroupStep(()),) if _LABEL.fullmatch(step.text) else None)


def _bulleted(step: SourceStep) -> re.Match[str] | None:
    """Return the words of a step that stand for the conditions which are listed under it."""
    is_listed = step.children and all(
        child.role == "bullet" and not child.children for child in step.children
    )
    return _FOLLOWING.search(step.text) if is_listed else None


def parse_cell(source: str) -> Term | None:
    """Whether SUBJECT is what a cell of a table of limits allows. Its variables are the op's arguments."""
    source = source.replace("[-1]", "'s last item")  # older tables count from the end, as no step does
    words = [Word("variable", word.text) if word.kind == "idl" else word for word in split_words(source)]
    predicate = _TABLE.parse("cell", words)
    try:
        return predicate and Discourse().resolve(predicate(SUBJECT))
    except (UnclearReference, RecursionError):
        return None


@lru_cache(maxsize=8192)
def _parse(rule: str, text: str) -> Any:
    return _TABLE.parse(rule, split_words(text))


def _body(steps: list[SourceStep], outer: Discourse, unread: list[SourceStep]) -> Body:
    statements: list[Statement] = []
    discourse = Discourse(outer.topic, outer.setting)
    for step in steps:
        sentences = parse_step(step)
        if not (sentences and isinstance(sentences[0], OtherwiseStep)):
            discourse = Discourse(outer.setting or discourse.topic, outer.setting)
        reading = _StepReading(step, discourse, unread)
        try:
            placed = reading.place(sentences or (), is_outermost=True)
        except (UnclearReference, RecursionError):
            sentences = None
        if not sentences or reading.is_malformed or (step.cases and not reading.took_cases):
            unread.append(step)
            placed = ()
        step.statements = placed
        statements += placed
        if not reading.took_substeps:
            statements += reading.substeps()
    return chained(statements)


def _is_case(subject: Term, label: Term) -> Term:
    if isinstance(subject, OperationTerm) and subject.name == "type of":
        return operation("is a", *subject.operands, label)
    return operation("=", subject, label)


class _StepReading:
    """Gives one step's statements their line, their references and their substeps."""

    def __init__(self, step: SourceStep, discourse: Discourse, unread: list[SourceStep]) -> None:
        self.step, self.discourse, self.unread = step, discourse, unread
        self.took_substeps, self.took_cases, self.is_malformed = bool(_bulleted(step)), False, False

    def place(self, body: Body, is_outermost: bool = False) -> Body:
        placed = []
        for statement in body:
            placed.append(done := self._statement(statement))
            if is_outermost and isinstance(done, AssignStep) and isinstance(done.target, VariableTerm):
                self.discourse.topic = done.target
        return tuple(placed)

    def substeps(self, steps: list[SourceStep] | None = None) -> Body:
        self.took_substeps = self.took_substeps or steps is None
        inner = Discourse(self.discourse.topic, self.discourse.introduced or self.discourse.setting)
        return _body(self.step.children if steps is None else steps, inner, self.unread)

    def _statement(self, statement: Statement) -> Statement:
        statement = replace(with_terms(statement, self.discourse.resolve), line=self.step.line)
        if isinstance(statement, SwitchStep):
            return replace(statement, body=self._cases(statement.subject))
        if not isinstance(statement, _WITH_BODY):
            return statement
        if not statement.body:
            self.is_malformed = self.is_malformed or not self.step.children or self.took_substeps
            return replace(statement, body=() if self.is_malformed else self.substeps())
        body = self.place(statement.body)
        if isinstance(statement, IfStep) and statement.otherwise:
            return replace(statement, body=body, otherwise=self.place(statement.otherwise))
        # The substeps of "If A, then let B be C." follow B.
        if self.step.children and not self.took_substeps:
            self.is_malformed = self.is_malformed or isinstance(body[-1], ReturnStep | ThrowStep | JumpStep)
            body += self.substeps()
        return replace(statement, body=body)

    def _cases(self, subject: Term) -> Body:
        self.took_cases, self.is_malformed = True, self.is_malformed or not self.step.cases
        branches: list[Statement] = []
        tests: list[Term] = []
        for case in self.step.cases:
            labels = _parse("case", case.text)
            try:
                tests += [_is_case(subject, Discourse().resolve(label)) for label in labels or ()]
            except UnclearReference:
                labels = None
            if labels is None or case.cases or (case is self.step.cases[-1] and not case.children):
                self.unread.append(case)
            if case.children:
                condition = OperationTerm("or", tuple(tests)) if labels else LiteralTerm(True)
                branches.append(IfStep(condition, self.substeps(case.children), line=case.line))
                tests = []
        return tuple(branches)
