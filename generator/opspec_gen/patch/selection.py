"""Chooses the cases that test a proposal, and names the WPT files that hold them."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from opspec_gen.patch import wpt
from opspec_gen.patch.limit_tests import limit_tests
from opspec_gen.patch.reach import existing_ops
from opspec_gen.patch.validation import WrittenTest, validation_file
from opspec_gen.render.option_scripts import VALIDATION_TESTS, options_with
from opspec_model import Model, Op
from opspec_model.changes.difference import Changes
from opspec_model.changes.kinds import Renamed
from opspec_model.definitions.yaml_cases import own_cases
from opspec_model.errors import InputError, did_you_mean
from opspec_model.project.proposal import Proposal
from opspec_model.values.data_types import TYPES, is_float
from opspec_model.values.graph import Case, Tolerance

CONFORMANCE, VALIDATION, MISSING = "wpt", "wpt-validation", "wpt-missing"
_LOOSEST_SHARE = 1 / 8


@dataclass(frozen=True)
class CaseSource:
    """What the validator knows and the generator does not."""

    model: Model
    """The model has every proposal, since an op's own cases may use the options of any."""
    option_cases: list[Case]
    """These cases test a shared option, beyond the ops' own."""
    tolerance: Callable[[Case], Tolerance]
    """What the definition of the case's op allows for it."""
    passable: Callable[[Case], Case | None]
    """It widens a case's tolerance so that plain implementations pass, or gives None if none would do."""
    failing_before: Callable[[list[Case]], list[Case]]
    """It picks the cases that a browser without the proposal would fail."""
    validation_tests: Mapping[str, Sequence[WrittenTest]]
    """For each op, the tests that pass only with the proposal."""
    missing_files: Mapping[str, str]
    """The files of the tests that WPT lacks, by name, if the manifest asks for them."""
    takes_one_test: bool
    """Whether the `webnn_conformance_test` of the WPT checkout takes one test, as it did until 2025."""


def wpt_files(proposal: Proposal, changes: Changes, source: CaseSource) -> dict[str, str]:
    model, files = changes.after, dict[str, str]()
    for index, name in enumerate(proposal.manifest.tests):
        if name not in model.ops:
            message = f"there is no op '{name}'{did_you_mean(name, model.ops)}"
            raise InputError(message, proposal.node.at("tests", index))
    whole = {*(op.name for op in [*changes.new_ops, *changes.replaced]), *proposal.manifest.tests}
    backed = _backed(proposal, model, source)
    whole |= {*(backed or ())} | {change.owner for change in changes.of((Renamed, "op"))}
    gaining = {option: changes.gaining(option) for option in model.shared_options}
    touched = existing_ops(changes)
    for op in model.ops.values():
        file, tests = wpt.file_name(op.name, proposal.name), source.validation_tests.get(op.name, ())
        if op.name not in whole and op not in touched:
            files |= {f"{VALIDATION}/{file}": validation_file(op.name, tests, proposal.name)} if tests else {}
            continue
        cases = _own(op, source) if op.name in whole else _affected(op, changes, source)
        cases = cases if backed is None else backed.get(op.name, [])
        loosened = (replace(case, tolerance=_fair_tolerance(case, source)) for case in cases)
        cases = list(filter(None, map(source.passable, loosened)))
        gained = {option for option, ops in gaining.items() if op in ops}
        cases += [
            case
            for case in source.option_cases
            if case.ops == (op.name,) and gained & {*wpt.options_of(case)}
        ]
        before = changes.before.ops.get(op.name)
        notes = wpt.minimum_limits(before, op)
        if cases:
            files[f"{CONFORMANCE}/{file}"] = wpt.conformance_file(
                model, op, cases, proposal.name, notes, source.takes_one_test
            )
        if tests := [*tests, *limit_tests(op.name, before, op)]:
            files[f"{VALIDATION}/{file}"] = validation_file(
                op.name, tests, proposal.name, () if cases else notes
            )
    for name, gone in changes.before.ops.items():
        if name not in model.ops:
            text = validation_file(name, limit_tests(name, gone, None), proposal.name)
            files[f"{VALIDATION}/{wpt.file_name(name, proposal.name)}"] = text
    files |= {f"{MISSING}/{name}": text for name, text in source.missing_files.items()}
    tested = [option for option in options_with(model, VALIDATION_TESTS) if gaining[option]]
    for option in tested:
        calls = [case for op in gaining[option] for case in _own(op, source)[:1]]
        split = {op.definition.support_limits for op in gaining[option] if op not in changes.new_ops}
        others = [name for name, op in model.ops.items() if op.limits_dictionary in split]
        others = [name for name in others if option not in model.ops[name].shared_options]
        stem = f"{proposal.name}-{option}" if tested[1:] else proposal.name
        files[f"{VALIDATION}/{stem}{wpt.SUFFIX}"] = wpt.option_file(
            model, option, calls, others, proposal.name
        )
    return files


def _backed(proposal: Proposal, model: Model, source: CaseSource) -> dict[str, list[Case]] | None:
    """Return the cases of the manifest's `backedCases`, by op, each with its requirement."""
    if proposal.manifest.backed_cases is None:
        return None
    backed: dict[str, list[Case]] = {}
    for op, requirements in proposal.manifest.backed_cases.items():
        if op not in model.ops:
            message = f"there is no op '{op}'{did_you_mean(op, model.ops)}"
            raise InputError(message, proposal.node.at("backedCases", op))
        own = {case.name: case for case in _own(model.op(op), source)}
        for name, requirement in requirements.items():
            if name not in own:
                message = f"{op} has no case of values named '{name}'{did_you_mean(name, own)}"
                raise InputError(message, proposal.node.at("backedCases", op, name))
            backed.setdefault(op, []).append(replace(own[name], requirement=requirement))
    return backed


def _own(op: Op, source: CaseSource) -> list[Case]:
    cases = [case for case in own_cases(source.model.op(op.name)) if case.graph.needs_values]
    return [case for case in cases if wpt.options_of(case).keys() <= op.options.keys()]


def _affected(op: Op, changes: Changes, source: CaseSource) -> list[Case]:
    """Return the op's cases that would fail without the proposal, or whose tolerance it changes."""
    cases, rules = _own(op, source), (changes.old_op(op.name).definition.tolerance, op.definition.tolerance)
    failing = {case.name for case in source.failing_before(cases)}

    def has_new_tolerance(case: Case) -> bool:
        output = next(iter(case.graph.expected.values())).data_type
        return len({(rule.metric, rule.for_type(output)) for rule in rules}) > 1

    return [case for case in cases if case.name in failing or has_new_tolerance(case)]


def _fair_tolerance(case: Case, source: CaseSource) -> Tolerance:
    """A case may ask more of our code than the op's tolerance asks of a browser, so loosen it.

    Not all the way: the tolerance of a long float16 sum would let an infinity pass. And not where
    only infinities are expected: WPT counts one as 1 ULP from the largest finite number.
    """
    usual, own = source.tolerance(case), case.tolerance
    if own is None:
        return usual
    output = next(iter(case.graph.expected.values())).data_type
    asks_for_more = wpt.option_with_build_function(source.model, case)
    if asks_for_more or usual.metric != own.metric or not is_float(output):
        return own
    if all(
        math.isinf(x)
        for tensor in case.graph.expected.values()
        if tensor.data is not None
        for x in tensor.array.flat
    ):
        return own
    return replace(usual, value=max(own.value, min(usual.value, loosest_ulp(output))))


def loosest_ulp(data_type: str) -> int:
    """A test that allows more than this says next to nothing."""
    return math.ceil(_LOOSEST_SHARE / TYPES[data_type].epsilon)
