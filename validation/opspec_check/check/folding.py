"""Folds the many failures and tolerance differences of one op into a few diagnostics."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from opspec_check.cases.verdicts import CaseResult, ToleranceDifference, Verdict
from opspec_model import Op
from opspec_model.errors import Diagnostic
from opspec_model.values.graph import Case
from opspec_model.values.wording import plural

type _Rule = tuple[str, str]
"""An op, and the expression that gives its tolerance for some data types."""

_EXPLAINED = 2
_LISTED = 8


def failures(verdicts: Iterable[tuple[Case, Verdict]]) -> Iterator[Diagnostic]:
    """Yield, for each op and way of running it, each cause of failure in full, and repeats in a line."""
    groups: dict[object, list[tuple[Case, Verdict, Diagnostic]]] = {}
    for case, verdict in verdicts:
        if verdict.diagnostic:
            groups.setdefault((verdict.culprit, verdict.via), []).append((case, verdict, verdict.diagnostic))
    for group in groups.values():
        causes: dict[object, Diagnostic] = {}
        rest = []
        for case, verdict, diagnostic in group:
            cause = (diagnostic.location, verdict.advice)
            if cause in causes or len(causes) == _EXPLAINED:
                rest.append(f'"{case.name}": {verdict.reason}')
            else:
                causes[cause] = diagnostic
        yield from _with_rest(list(causes.values()), rest, "failure")


def search_findings(diagnostics: list[Diagnostic]) -> Iterator[Diagnostic]:
    errors = [diagnostic for diagnostic in diagnostics if diagnostic.severity == "error"]
    rest = [f"{error.location}: {error.message}" for error in errors[_EXPLAINED:]]
    yield from _with_rest(errors[:_EXPLAINED], rest, "finding")
    yield from (diagnostic for diagnostic in diagnostics if diagnostic.severity != "error")


def repeated_notes(diagnostics: list[Diagnostic]) -> Iterator[Diagnostic]:
    """Let the first of the notes that give many ops the same advice stand for the rest."""
    groups: dict[tuple[str, ...], list[Diagnostic]] = {}
    for diagnostic in diagnostics:
        if diagnostic.severity == "note":
            groups.setdefault(diagnostic.notes, []).append(diagnostic)
        else:
            yield diagnostic
    for first, *others in groups.values():
        more = [f"the same holds for {plural(len(others), 'more op')}"] if others else []
        yield replace(first, notes=(*first.notes, *more))


def tolerance_differences(
    results: Sequence[tuple[Case, CaseResult]], ops: Mapping[str, Op]
) -> Iterator[Diagnostic]:
    """Yield a diagnostic for each op whose tolerance is not WPT's, and for each other file that differs."""
    groups: dict[object, list[tuple[Case, ToleranceDifference]]] = {}
    loosened = _loosened(results, ops)
    for case, result in results:
        if (difference := result.difference) is None:
            continue
        single = len(case.graph.calls) == 1 and not difference.honoured
        by_file = (_file_of(case), difference.honoured, difference.is_stricter and not difference.honoured)
        is_drift = single and (not difference.is_stricter or _rule_of(case, ops) in loosened)
        key = case.ops[0] if is_drift else by_file
        groups.setdefault(key, []).append((case, difference))
    for subject, group in groups.items():
        case, first = group[0]
        theirs, count = "the file" if first.honoured else "WPT", plural(len(group), "case")
        notes = _abridged([f'"{c.name}": {d.stated} in {theirs}, {d.defined} here' for c, d in group], 3)
        if first.honoured:
            message = f"the file's own tolerance differs from the definitions' in {count}, and is used"
            yield Diagnostic(message, case.locate(), notes, "note")
        elif isinstance(subject, str):
            message = f"{subject}: the tolerance differs from WPT's in {count}, from {case.locate()} on"
            yield Diagnostic(message, ops[subject].node.at("tolerance"), notes, "warning")
        elif first.is_stricter:
            message = f"this file asks for less error than the definitions allow in {count}"
            yield Diagnostic(message, case.locate(), notes, "note")
        else:
            message = f"WPT's tolerance differs from the sum of the ops' tolerances in {count}"
            yield Diagnostic(message, case.locate(), notes, "warning")


def _loosened(results: Sequence[tuple[Case, CaseResult]], ops: Mapping[str, Op]) -> set[_Rule | None]:
    """Return the tolerances that none of WPT's cases is allowed, although the op's own file is among them."""
    doubted, allowed = set(), set()
    for case, result in results:
        if (
            case.origin != "wpt"
            or not case.tolerance
            or case.skip_reason
            or not (rule := _rule_of(case, ops))
        ):
            continue
        if not (result.difference and result.difference.is_stricter):
            allowed.add(rule)
        elif rule not in doubted and (path := _file_of(case)):
            stem = path.name.partition(".")[0].replace("_", "")
            doubted |= {rule} if stem.lower() == rule[0].lower() else set()
    return {*doubted - allowed}


def _rule_of(case: Case, ops: Mapping[str, Op]) -> _Rule | None:
    if len(case.graph.calls) != 1 or not case.graph.expected or case.ops[0] not in ops:
        return None
    output = next(iter(case.graph.expected.values()))
    return case.ops[0], ops[case.ops[0]].definition.tolerance.for_type(output.data_type)


def _file_of(case: Case) -> Path | None:
    return location.path if (location := case.locate()) else None


def _with_rest(shown: list[Diagnostic], rest: list[str], noun: str) -> list[Diagnostic]:
    if not rest:
        return shown
    more = (f"{plural(len(rest), f'more {noun}')}:", *_abridged(rest, _LISTED))
    return [*shown[:-1], replace(shown[-1], notes=(*shown[-1].notes, *more))]


def _abridged(lines: list[str], most: int) -> tuple[str, ...]:
    rest = [f"and {len(lines) - most:,} more; --json lists them all"] if len(lines) > most else []
    return tuple(f"  {line}" for line in lines[:most] + rest)
