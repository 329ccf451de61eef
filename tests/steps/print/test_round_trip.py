"""Reading what was printed gives the tree that it was printed from."""

import json
import random

import pytest

from opspec.project import BUNDLED
from opspec_model.project.loader import load_model
from opspec_steps.print.expressions.definition import unprintable
from opspec_steps.print.families import SharedSteps, sharing
from opspec_steps.print.method import Steps
from opspec_steps.print.shared_options import option_algorithm
from opspec_steps.print.stringifier import stringify
from opspec_steps.read.algorithms import algorithm_of_lines
from opspec_steps.read.grammar import parse_algorithm

# In a form, N stands for a number, L for a list and C for a condition. The forms without one come first.
FORMS = {
    "N": (
        ["0", "1", "3", "-2", "axis", "input.shape.length", "options.stride", "(options.limit ?? 4)"],
        [
            *("(N + N)", "(N - N)", "(N * N)", "(N % N)", "Math.floor(N / N)", "(-N)", "Math.max(N, N)"),
            *("L[N]", "L.length", "(C ? N : N)", "L.reduce((a, b) => a + b, 0)", "Math.min(...L)"),
        ],
    ),
    "L": (
        ["input.shape", "sizes", "[2, 3]", "(options.axes ?? [0])"],
        [
            *(
                "[N, N]",
                "[...L, N]",
                "L.slice(N)",
                "L.map((size) => size + N)",
                "L.filter((size) => size > N)",
            ),
            *("(C ? L : L)", "L.toReversed()", "L.with(0, N)"),
        ],
    ),
    "C": (
        [
            *("options.flag", "options.mode === 'edge'", "options.axes !== undefined", "!sizes.includes(0)"),
            *(
                "['float32', 'float16'].includes(input.dataType)",
                "['int8', 'uint8', 'int32'].includes(input.dataType)",
            ),
        ],
        [
            *("N < N", "N >= N", "N === N", "N !== N", "(C && C)", "(C || C)", "!(C)", "L.includes(N)"),
            *(
                "L.every((size) => size <= N)",
                "L.some((size, i) => size > i)",
                "equal(L, L)",
                "isDimension(N)",
            ),
        ],
    ),
}


def expression(kind, depth, rng):
    leaves, branches = FORMS[kind]
    form = rng.choice(branches if depth and rng.random() < 0.8 else leaves)
    return "".join(expression(letter, depth - 1, rng) if letter in FORMS else letter for letter in form)


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    rng, folder = random.Random(0), tmp_path_factory.mktemp("generated")
    whole, wholes = "unsigned long", "sequence<unsigned long>"
    options = {
        "stride": {"type": whole, "default": 1},
        "limit": {"type": whole},
        "axes": {"type": wholes},
        "flag": {"type": "boolean", "default": False},
        "mode": {"type": "MLPaddingMode", "default": "edge"},
    }
    arguments = {"input": {}, "axis": {"type": whole}, "sizes": {"type": wholes}}
    for parameter in (*options.values(), *arguments.values()):
        parameter["description"] = "Any."
    ops = {
        f"made{number}": {
            "checks": [{"require": expression("C", 3, rng)}, {"require": expression("C", 2, rng)}],
            "operands": {"output": {"types": "same as input", "shape": expression("L", 2, rng)}},
        }
        for number in range(200)
    }
    family = {
        "description": "Any.",
        "formula": "x",
        "tolerance": 0,
        "declaredOnly": True,
        "arguments": arguments,
    }
    family |= {"options": "MLMadeOptions", "operands": {"input": {"types": "any"}}}
    file = {
        "format": 1,
        "dictionaries": {"MLMadeOptions": {"members": options}},
        "family": family,
        "ops": ops,
    }
    (folder / "made.yaml").write_text(json.dumps(file))
    model = load_model([BUNDLED / "opdefs", folder])
    return model, [model.op(name) for name in ops]


def assert_reads_back(body):
    lines = stringify(body)
    parsed = parse_algorithm(algorithm_of_lines(lines))
    assert [step.text for step in parsed.unread] == []
    for read, printed in zip(parsed.body, body, strict=True):
        assert read == printed, "\n".join(stringify((printed,)))


def test_the_steps_of_generated_definitions(generated):
    model, ops = generated
    printable = [op for op in ops if not unprintable(model, [op])]
    assert len(printable) > 150
    for op in printable:
        assert_reads_back(Steps(model, op).whole())


def test_the_steps_of_every_bundled_op(model):
    for op in model.ops.values():
        assert_reads_back(Steps(model, op).whole())
    assert_reads_back(option_algorithm(model, "accumulatorType")[1])


def test_the_steps_that_families_share(model):
    for group in sharing(model, model.ops.values()):
        shared = SharedSteps(model, group, "shared")
        assert_reads_back(shared.steps)
        assert_reads_back(shared.call(group[0]))
