"""How many mutants of the decompositions the default check catches."""

import copy
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from opspec_check.cases.definition_runner import DefinitionRunner
from opspec_check.runtime.errors import KernelError
from opspec_check.search.branches import users_of
from opspec_check.search.hunt import Hunt
from opspec_check.search.judge import judge
from opspec_check.search.lab import Lab
from opspec_check.search.plan import USUAL_DEPTH
from opspec_check.search.subject import Subject
from opspec_evidence.bench._mutations import Mutant, mutants_of, rewritten
from opspec_model import Model, Op
from opspec_model.definitions.yaml_cases import own_cases
from opspec_model.sources.yaml_reader import read_yaml
from opspec_model.values.wording import columns
from opspec_model.workers.pool import Stopped, isolated_map

type Catcher = Literal["cases", "search"]

_TARGET = 0.97
_LABELS = read_yaml(Path(__file__).with_name("_equivalent_mutants.yaml")).value
EQUIVALENT = frozenset(name for names in _LABELS.values() for name in names)


def run(model: Model) -> dict[str, Any]:
    mutants = all_mutants(model)
    caught = list(zip(mutants, catchers(model, mutants), strict=True))
    # A mutant that passes counts as missed unless it has been labelled as equivalent.
    changing = [(mutant, by) for mutant, by in caught if by or mutant.name not in EQUIVALENT]
    missed = [mutant for mutant, by in changing if by is None]
    rewrites = all_rewrites(model)
    alarms = [rewrite.name for rewrite, by in zip(rewrites, catchers(model, rewrites), strict=True) if by]
    alarms += [mutant.name for mutant, by in caught if by and mutant.name in EQUIVALENT]
    share = 1 - len(missed) / len(changing)
    kinds: dict[str, Counter[str]] = {}
    for mutant, by in changing:
        kinds.setdefault(mutant.kind, Counter({"cases": 0, "search": 0, "missed": 0}))[by or "missed"] += 1
    subtle = subtle_mutants(model)
    by_meaning = list(zip(subtle, catchers(model, subtle), strict=True))
    alarms += [mutant.name for mutant, by in by_meaning if by and mutant.kind == "rewrite"]
    wrong = [(mutant, by) for mutant, by in by_meaning if mutant.kind != "rewrite"]
    return {
        "subtle": {"count": len(wrong), "missed": [mutant.name for mutant, by in wrong if by is None]},
        "mutants": len(mutants),
        "equivalent": len(mutants) - len(changing),
        "kinds": {kind: dict(counts) for kind, counts in sorted(kinds.items())},
        "missed": [{"name": mutant.name, "line": mutant.line} for mutant in missed],
        "share": share,
        "rewrites": len(rewrites) + len(subtle) - len(wrong),
        "falseAlarms": alarms,
        "meetsTargets": share >= _TARGET and not alarms,
    }


def report(result: dict[str, Any]) -> str:
    rows = [[kind, *map(str, counts.values())] for kind, counts in result["kinds"].items()]
    changing = result["mutants"] - result["equivalent"]
    return "\n".join(
        [
            *columns([["what is changed", "caught by cases", "by the search", "missed"], *rows]),
            *(f"missed: {mutant['name']}\n    | {mutant['line']}" for mutant in result["missed"]),
            *(f"false alarm: {name}" for name in result["falseAlarms"]),
            f"Of {result['mutants']:,} mutants, {result['equivalent']} keep the meaning (model-labelled).",
            f"The default check catches {changing - len(result['missed']):,} of the other {changing:,}: "
            f"{result['share']:.1%}, against a target of {_TARGET:.0%}.",
            *(f"subtle, and missed: {name}" for name in result["subtle"]["missed"]),
            f"False alarms on the former and on {result['rewrites']} rewrites: {len(result['falseAlarms'])}.",
        ]
    )


def all_mutants(model: Model) -> list[Mutant]:
    return [mutant for name, code in _texts(model).items() for mutant in mutants_of(name, code)]


def all_rewrites(model: Model) -> list[Mutant]:
    texts = ((name, code, rewritten(code)) for name, code in _texts(model).items())
    return [Mutant(name, "rewrite", f"{name}, rewritten", "", new) for name, old, new in texts if new != old]


def subtle_mutants(model: Model) -> list[Mutant]:
    """Return the faults and the rewrites that were written one by one. A changed snippet may lose its own."""
    texts, found = _texts(model), []
    for entry in read_yaml(Path(__file__).with_name("_subtle_mutants.yaml")).value:
        function, old, new = entry["function"], entry["old"], entry["new"]
        if texts.get(function, "").count(old) != 1:
            continue
        kind, name = ("subtle", entry["witness"]) if "witness" in entry else ("rewrite", f"{function}: {new}")
        found.append(Mutant(function, kind, name, "", texts[function].replace(old, new)))
    return found


def catchers(model: Model, mutants: Sequence[Mutant], seed: int = 0) -> list[Catcher | None]:
    """The part of the default check that fails each. One that hangs is stopped, which fails the check too."""
    results = isolated_map(lambda i: catcher(model, mutants[i], seed), [[i] for i in range(len(mutants))])
    return ["cases" if isinstance(result, Stopped) else result for (result,) in results]


def catcher(model: Model, mutant: Mutant, seed: int = 0) -> Catcher | None:
    mutated = _with_text(model, mutant.function, mutant.text)
    names = users_of(model, mutant.function) if mutant.function in model.helpers else [mutant.function]
    ops, runner = list(map(mutated.op, names)), DefinitionRunner(mutated)
    for case in (case for op in ops for case in own_cases(op) if case.graph.needs_values):
        if runner.run(case, ("decomposition",)).verdicts[0].status in ("failed", "error"):
            return "cases"
    return "search" if any(_search_fails(mutated, op, seed) for op in ops) else None


def _search_fails(model: Model, op: Op, seed: int) -> bool:
    """Run the search's own calls, up to the first fault that would fail it."""
    lab = Lab(model, Subject.of(model, op))
    faults = (
        fault
        for call in Hunt(lab, partial(judge, lab), USUAL_DEPTH, seed).calls()
        for fault in judge(lab, call) or ()
    )
    try:
        return any(fault.caveat is None and not fault.is_slight for fault in faults)
    except KernelError:
        return True


def _texts(model: Model) -> dict[str, str]:
    ops = {name: op.definition.decomposition for name, op in (model.ops | model.emulations).items()}
    helpers = {name: helper.value for name, helper in model.helpers.items() if users_of(model, name)}
    return {name: code for name, code in ops.items() if code} | helpers


def _with_text(model: Model, function: str, text: str) -> Model:
    model = copy.copy(model)
    if function in model.helpers:
        model.helpers = model.helpers | {function: replace(model.helpers[function], value=text)}
        return model
    op = model.op(function)
    changed = {function: replace(op, definition=op.definition.model_copy(update={"decomposition": text}))}
    if function in model.ops:
        model.ops = model.ops | changed
    else:
        model.emulations = model.emulations | changed
    return model
