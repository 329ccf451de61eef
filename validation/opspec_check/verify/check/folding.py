"""Folds the many failures and tolerance differences of one op into a few diagnostics."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from opspec_check.verify.verdicts import ToleranceDifference, Verdict
from opspec_model import Op
from opspec_model.errors import Diagnostic
from opspec_model.graph import Case
from opspec_model.wording import plural

_EXPLAINED = 2
_LISTED = 8


def failures(verdicts: Iterable[tuple[Case, Verdict]]) -> Iterator[Diagnostic]:
    """For each op and way of running it: failures with different causes in full, and the rest a line each."""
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
    """Those of one op."""
    errors = [diagnostic for diagnostic in diagnostics if diagnostic.severity == "error"]
    rest = [f"{error.location}: {error.message}" for error in errors[_EXPLAINED:]]
    yield from _with_rest(errors[:_EXPLAINED], rest, "finding")
    yield from (diagnostic for diagnostic in diagnostics if diagnostic.severity != "error")


def repeated_notes(diagnostics: list[Diagnostic]) -> Iterator[Diagnostic]:
    """Of the notes that give many ops the same advice, the first stands for the rest."""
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
    found: Iterable[tuple[Case, ToleranceDifference]], ops: Mapping[str, Op]
) -> Iterator[Diagnostic]:
    """One for each op whose tolerance is not WPT's, and one for each other file with a difference."""
    groups: dict[object, list[tuple[Case, ToleranceDifference]]] = {}
    for case, difference in found:
        single = len(case.graph.calls) == 1 and not difference.honoured
        by_file = (_file_of(case), difference.honoured, difference.is_stricter and not difference.honoured)
        key = case.ops[0] if single and not difference.is_stricter else by_file
        groups.setdefault(key, []).append((case, difference))
    for subject, group in groups.items():
        case, first = group[0]
        theirs, count = "the file" if first.honoured else "WPT", plural(len(group), "case")
        notes = _abridged([f'"{c.name}": {d.stated} in {theirs}, {d.defined} here' for c, d in group], 3)
        if first.honoured:
            message = f"the file's own tolerance differs from the definitions' in {count}, and is used"
            yield Diagnostic(message, case.locate(), notes, "note")
        elif first.is_stricter:
            message = f"this file asks for less error than the definitions allow in {count}"
            yield Diagnostic(message, case.locate(), notes, "note")
        elif isinstance(subject, str):
            message = f"{subject}: the tolerance differs from WPT's in {count}, from {case.locate()} on"
            yield Diagnostic(message, ops[subject].node.at("tolerance"), notes, "warning")
        else:
            message = f"WPT's tolerance differs from the sum of the ops' tolerances in {count}"
            yield Diagnostic(message, case.locate(), notes, "warning")


def _file_of(case: Case) -> object:
    return location.path if (location := case.locate()) else None


def _with_rest(shown: list[Diagnostic], rest: list[str], noun: str) -> list[Diagnostic]:
    if not rest:
        return shown
    more = (f"{plural(len(rest), f'more {noun}')}:", *_abridged(rest, _LISTED))
    return [*shown[:-1], replace(shown[-1], notes=(*shown[-1].notes, *more))]


def _abridged(lines: list[str], most: int) -> tuple[str, ...]:
    rest = [f"and {len(lines) - most:,} more; --json lists them all"] if len(lines) > most else []
    return tuple(f"  {line}" for line in lines[:most] + rest)
