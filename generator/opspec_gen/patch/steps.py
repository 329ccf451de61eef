"""Finds places among the steps of an algorithm, and adds or deletes steps there."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import count

from opspec_gen.patch import parts
from opspec_gen.patch.draft import Draft
from opspec_model.sources.bikeshed.spec import BUILDER, Spec
from opspec_model.sources.bikeshed.text import Span
from opspec_steps import flow
from opspec_steps.read.algorithms import Algorithm, SourceStep, algorithms_in
from opspec_steps.read.grammar import parse_algorithm
from opspec_steps.read.step_phrases import NOTHING
from opspec_steps.read.words import split_words
from opspec_steps.tree import AutoLink, GroupStep, OtherwiseStep, Statement, ThrowStep

OP_LIST = re.compile(r'\|op\| is (?:one of )?("\w+"(?:,? (?:or )?"\w+")*)')
"""How an algorithm that several ops share picks some of them."""


def algorithm_of(spec: Spec, method: str) -> Algorithm:
    for algorithm in algorithms_in(spec):
        if algorithm.method == method and BUILDER in algorithm.scope:
            parse_algorithm(algorithm)
            return algorithm
    raise spec.mismatch(f"{method}() has no numbered steps", spec.steps(method).start)


def home_of(spec: Spec, op: str) -> Algorithm:
    """The algorithm that creates the op's operator: the method's own, or one that its section shares."""
    own = algorithm_of(spec, op)
    section = spec.section_at(own.span.start).span
    shared = (
        algorithm
        for algorithm in algorithms_in(spec)
        if not algorithm.method and section.holds(algorithm.span.start)
    )
    for algorithm in (own, *shared):
        parse_algorithm(algorithm)
        if any(map(makes_operator, algorithm.walk())):
            return algorithm
    return own


def sharers_of(spec: Spec, op: str) -> list[str]:
    """Return the ops that have the same home, itself among them."""
    home = home_of(spec, op)
    neighbours = [op] if home.method else parts.ops_in(spec, parts.section_of(spec, op))
    return [name for name in neighbours if home_of(spec, name) is home]


def algorithms_of(spec: Spec, op: str) -> list[Algorithm]:
    return list(dict.fromkeys([algorithm_of(spec, op), home_of(spec, op)]))


def variables_in(text: str) -> list[str]:
    return [word.text for word in split_words(text) if word.kind == "variable"]


def variables_of(algorithm: Algorithm) -> set[str]:
    parameters = {parameter.name for parameter in algorithm.parameters}
    return parameters.union(*(variables_in(step.text) for step in algorithm.walk()))


def free_name(name: str, taken: Collection[str]) -> str:
    return next(
        candidate
        for number in count(1)
        if (candidate := f"{name}{number if number > 1 else ''}") not in taken
    )


def assigned_by(step: SourceStep) -> set[str]:
    return flow.written_by(step.own)


def links_to(step: SourceStep, link: AutoLink) -> bool:
    """Whether a step has a link. Unlike a look at its tree, this works for a step that is unread."""
    return any(word.link == link for word in split_words(step.text))


def makes_operator(step: SourceStep) -> bool:
    """Whether a step lets a variable be an operator. Its other words may be unread."""
    words = split_words(step.text)
    return any(
        verb.text == "be" and noun.link == AutoLink("operator", "")
        for verb, noun in zip(words, words[2:], strict=False)
    )


def throws(step: SourceStep) -> bool:
    """Whether it or one of its substeps may throw."""
    return any(isinstance(statement, ThrowStep) for part in step.walk() for statement in part.own)


def is_a(step: SourceStep, kind: type[Statement]) -> bool:
    return bool(step.statements) and isinstance(step.statements[0], kind)


def ops_under(step: SourceStep) -> list[str] | None:
    """Return the ops that reach a step's substeps, if it is one by which a shared algorithm picks some."""
    return flow.guarded_ops(step.statements[0]) if step.statements and step.children else None


def lines_of(draft: Draft, step: SourceStep) -> Span:
    """Return the lines of a step and its substeps, with the end tag of each switch among them."""
    start, end = parts.lines_of(draft, step.whole)
    text = draft.spec.text
    while text.count("<dl", start, end) > text.count("</dl>", start, end) and end < len(text):
        end = draft.file.line_end(end)
    return Span(start, end)


def spine(algorithm: Algorithm) -> list[SourceStep]:
    """Yield the steps that always run, up to the one that makes the operator or, failing that, the last."""

    def flat(steps: list[SourceStep]) -> Iterator[SourceStep]:
        for step in steps:
            is_group = is_a(step, GroupStep) and not any(map(makes_operator, step.walk()))
            yield from flat(step.children) if is_group else [step]

    found = list(flat(algorithm.steps))
    making = (index for index, step in enumerate(found) if any(map(makes_operator, step.walk())))
    return found[: next(making, len(found)) + 1]


def find(draft: Draft, method: str, pattern: str) -> SourceStep:
    """Return the first step, at any depth, that begins with `pattern`."""
    algorithm = algorithm_of(draft.spec, method)
    if found := next((step for step in algorithm.walk() if re.match(pattern, step.text)), None):
        return found
    words = re.sub(r"\\(.)", r"\1", pattern.replace(".*", "…"))
    raise draft.spec.mismatch(f"{method}() has no step '{words}'", algorithm.span.start)


def insert_before(draft: Draft, step: SourceStep, lines: list[str]) -> None:
    start = draft.file.line_start(step.span.start)
    draft.insert_lines(start, "\n".join(lines), draft.file.indent_at(start))


def nested(head: str, lines: Iterable[str]) -> list[str]:
    return [f"1. {head}", *(f"    {line}" for line in lines)]


def for_ops(ops: Collection[str], sharers: Collection[str], lines: list[str]) -> list[str]:
    """Return steps of a shared algorithm that only some of its ops take."""
    names = ", ".join(f'"{op}"' for op in sharers if op in ops)
    is_for_all = set(ops) >= set(sharers)
    return (
        lines
        if is_for_all
        else nested(f"If |op| is {'one of ' if len(ops) > 1 else ''}{names}, then:", lines)
    )


def delete(draft: Draft, algorithm: Algorithm, doomed: Collection[SourceStep]) -> None:
    """A step whose substeps all go goes too. What followed one as its `Otherwise` now stands alone."""
    parse_algorithm(algorithm)

    def is_gone(step: SourceStep) -> bool:
        below = [child for case in step.cases for child in case.children] or step.children
        is_container = bool(below) and step.text.endswith(":")
        return step in doomed or (
            is_container and all(is_gone(substep) or is_idle(substep) for substep in below)
        )

    def visit(steps: list[SourceStep]) -> None:
        opens_chain = False
        for step in steps:
            if is_gone(step):
                draft.replace(lines_of(draft, step), "")
                opens_chain = opens_chain or not is_a(step, OtherwiseStep)
                continue
            if opens_chain and (found := draft.spec.search(r"Otherwise, (\w)", step.span)):
                draft.replace(Span(*found.span()), found[1].upper())
            opens_chain = False
            visit(step.children)
            for case in step.cases:
                if case.children and all(map(is_gone, case.children)):
                    _make_idle(draft, case)
                else:
                    visit(case.children)

    visit(algorithm.steps)


def is_idle(step: SourceStep) -> bool:
    return step.statements == NOTHING


def _make_idle(draft: Draft, case: SourceStep) -> None:
    body = Span(draft.file.line_end(case.span.start), lines_of(draft, case).end)
    draft.replace(body, f"{draft.file.indent_at(case.span.start)}:: Do nothing.\n")


def remove_unused(draft: Draft, op: str) -> None:
    """Deletes the steps that only fill variables which nothing reads. Bikeshed would warn of those."""
    while True:
        algorithm = home_of(draft.spec, op)
        writers = [step for step in algorithm.walk() if assigned_by(step) and not throws(step)]
        read = {parameter.name for parameter in algorithm.parameters}
        for step in algorithm.walk():
            named = {*variables_in(step.text), *flow.variables_in(step.own)}
            read |= named - assigned_by(step) if step in writers else named
        if not (doomed := [step for step in writers if not assigned_by(step) & read]):
            break
        delete(draft, algorithm, doomed)
        draft.advance()
    uses = Counter(variables_in(draft.spec.text[slice(*algorithm.span)]))
    listed = Span(algorithm.steps[0].span.start, algorithm.span.end)
    for name in (name for name, times in uses.items() if times == 1):
        for found in draft.spec.search_all(rf"(?<![\w\]/-])\|{name}\|", listed):
            draft.replace(Span(*found.span()), f"<var ignore>{name}</var>")
    draft.advance()


def forget(draft: Draft, op: str, pattern: str) -> None:
    """Takes a removed argument or option out of the op's steps. The repair that follows mends the rest."""
    item = rf"{pattern}(?: \(if it \[=map/exists=\]\))?"
    is_alone = len(sharers_of(draft.spec, op)) == 1
    for algorithm in algorithms_of(draft.spec, op)[: 2 if is_alone or "options" in pattern else 1]:
        doomed: list[SourceStep] = []
        for step in (step for step in algorithm.walk() if re.search(pattern, step.text)):
            is_list = re.search(r'any of|operator\b|given "', step.text) and "then add it" not in step.text
            shorter = _without(step.text, item) if is_list else None
            if shorter and not any(step in other.walk() for other in doomed):
                draft.replace(step.span, shorter)
            elif not shorter:
                doomed.append(step)
        delete(draft, algorithm, doomed)


def _without(sentence: str, item: str) -> str | None:
    for pattern in (rf"(?:,? (?:and|or) ){item}", rf"{item},(?: and| or)? (?=\|)", rf"{item} (?:and|or) "):
        if found := re.search(pattern, sentence):
            head, tail = sentence[: found.start()], sentence[found.end() :]
            if joint := re.match(r",? (and|or) ", found[0]):
                head = re.sub(r", (?=\|[^,]*$)", f" {joint[1]} ", head)
            return re.sub(r"any of (\|\w+\|)(?= returns| is)", r"\1", head + tail)
    return None
