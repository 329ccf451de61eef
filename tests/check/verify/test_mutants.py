"""The checks bite: each swap of one builder call for a look-alike fails an op's own cases."""

import copy
import re
from dataclasses import dataclass, replace

import pytest

from opspec.project import Project
from opspec_check.verify.runner import Runner
from opspec_model.yaml_cases import own_cases

# Any other call is swapped for identity(), which drops it.
PAIRS = """
    add sub, mul div, max min, exp log, abs neg, floor ceil, sigmoid tanh, greater lesser,
    greaterOrEqual lesserOrEqual, equal notEqual, logicalAnd logicalOr, isNaN isInfinite, reduceMax reduceMin,
    reduceSum reduceMean, averagePool2d maxPool2d, conv2d convTranspose2d, sin cos
"""
SWAPS = {a: b for pair in PAIRS.split(",") for a, b in (pair.split(), pair.split()[::-1])} | {
    "sqrt": "abs",
    "erf": "tanh",
    "relu": "abs",
    "sign": "abs",
    "roundEven": "floor",
    "pow": "mul",
    "matmul": "mul",
    "gemm": "matmul",
    "reshape": "expand",
    "expand": "reshape",
    "gather": "gatherElements",
    "gatherElements": "gather",
    "reduceSumSquare": "reduceSum",
    "reduceL2": "reduceL1",
    "identity": "neg",
}

# By (op or helper, call, its number among the calls of that name there): why the swap keeps the meaning.
EQUIVALENT = {
    ("tanh", "mul", 2): "the factor is 1 or -1, so dividing by it is multiplying",
    ("tanh", "mul", 3): "likewise",
}

MODEL = Project().model
OPS = {name: op for name, op in (MODEL.ops | MODEL.emulations).items() if op.definition.decomposition}
TEXTS = {name: op.definition.decomposition for name, op in OPS.items()}
TEXTS |= {name: helper.value for name, helper in MODEL.helpers.items()}


@dataclass
class Mutant:
    key: tuple
    line: str
    text: str


def calls_in(text):
    code = re.sub(r"//.*", lambda comment: " " * len(comment[0]), text)
    return [call for call in re.finditer(r"(?<=\bbuilder\.)\w+(?=\()", code) if call[0] != "constant"]


def mutants_of(name):
    text, seen = TEXTS[name], []
    for call in calls_in(text):
        seen.append(call[0])
        mutated = text[: call.start()] + SWAPS.get(call[0], "identity") + text[call.end() :]
        line = mutated.split("\n")[text.count("\n", 0, call.start())].strip()
        yield Mutant((name, call[0], seen.count(call[0])), line, mutated)


def model_with(name, text):
    model = copy.copy(MODEL)
    if name in OPS:
        op = replace(OPS[name], definition=OPS[name].definition.model_copy(update={"decomposition": text}))
        table = "ops" if name in model.ops else "emulations"
        setattr(model, table, getattr(model, table) | {name: op})
    else:
        model.helpers = model.helpers | {name: replace(model.helpers[name], value=text)}
    return model


def users_of(name):
    return [op for op in OPS.values() if op.name == name or name in MODEL.helpers_of(op)]


def fails(model, cases):
    runner = Runner(model, tests_definitions=True)
    return any(
        runner.run(case, ("decomposition",)).verdicts[0].status in ("failed", "error") for case in cases
    )


@pytest.mark.parametrize("name", [name for name, text in TEXTS.items() if calls_in(text)])
def test_each_swap_fails_unless_it_keeps_the_meaning(name):
    cases = [case for op in users_of(name) for case in own_cases(op)]
    assert not fails(model_with(name, TEXTS[name]), cases)
    survivors = {m.key: m.line for m in mutants_of(name) if not fails(model_with(name, m.text), cases)}
    assert survivors.keys() == {key for key in EQUIVALENT if key[0] == name}, survivors


def test_every_excuse_names_a_swap():
    assert EQUIVALENT.keys() <= {mutant.key for name in TEXTS for mutant in mutants_of(name)}
