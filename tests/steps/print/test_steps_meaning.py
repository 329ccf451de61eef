"""The printed steps are run by the interpreter, and held to what QuickJS makes of the same expression."""

import json
import random
from pathlib import Path

import pytest

from opspec.project import BUNDLED
from opspec_check.runtime.descriptors import describe
from opspec_check.runtime.errors import ResultMismatch
from opspec_gen.render.executable import executable_text
from opspec_model.errors import InputError
from opspec_model.project.loader import load_model
from opspec_model.sources.bikeshed.spec import Spec
from opspec_model.sources.bikeshed.text import TextFile
from opspec_model.values.graph import Call, Tensor
from opspec_model.values.invalid_call import InvalidCall
from opspec_steps.run.interpreter import Interpreter
from opspec_steps.run.outcomes import StepsThrow

SIZES = {
    "rank": "x.shape.length",
    "size": "x.shape[axis]",
    "pads": "options.pads ?? [1, 1]",
    "both": "broadcast(x.shape, y.shape)",
    "isWide": "x.shape.some((d) => d > 2)",
    "channels": "image.shape[options.layout.indexOf('c')]",
    "maybe": "options.limit",
}
CHECKS = [
    "size > 1",
    "size !== 2",
    "!(size > 1)",
    "axis >= rank || size > 1",
    "x.shape[axis] === y.shape[axis]",
    "x.shape.at(shift) >= 2",
    "x.shape.at(-1) === y.shape.at(-2)",
    "(x.shape[axis] ?? 1) * 2 <= 4",
    "size % axis === 0",
    "isDimension(size / axis)",
    "options.limit > 1",
    "options.limit !== 1",
    "maybe === undefined || maybe < rank",
    "(options.limit || 2) >= 2",
    "'limit' in options === options.flag",
    "options.strict",
    "options.strict === false || options.flag",
    "options.pads?.length === 2",
    "!options.pads?.includes(0)",
    "options.pads?.every((pad) => pad < 2) ?? true",
    "options.pads?.[0] !== 1",
    "pads.length === 2 && pads[0] + pads[1] < 3",
    "!options.mask || broadcastsTo(options.mask.shape, x.shape)",
    "(options.mask?.shape.length ?? 0) <= rank",
    "options.mask?.shape[0] === size",
    "both && both.length > 1",
    "both === null || product(both) < 6",
    "broadcast(both, list)",
    "broadcastsInBlocks(y.shape, x.shape)",
    "isWide || options.flag",
    "isWide === options.flag",
    "options.flag ? size > 1 : rank < 2",
    "(options.flag && axis < 2) || (!options.flag && shift < 0)",
    "(options.flag || axis < 2) && (shift > 0 || rank > 1) || list.length === 0",
    "list.some((n, i) => n === i)",
    "list.every((n, i) => i === 0 || list[i - 1] < n)",
    "list.every((n) => x.shape.some((d) => d === n))",
    "list.every((n, i) => n <= x.shape[i])",
    "x.shape.slice(1).every((d) => d > 1)",
    "x.shape.filter((d) => d === 1).length <= 1",
    "x.shape.map((d) => d * 2).includes(list[0])",
    "list.indexOf(axis) > 0",
    "list.findIndex((n) => n > 1) === -1",
    "list.reduce((a, b) => a + 2 * b, 1) > 4",
    "sum(list.map((n, i) => n * i)) < 3",
    "Math.max(...list) < rank",
    "Math.min(2, ...list, ...x.shape) === 1",
    "Math.abs(shift) ** 2 > 1",
    "Math.round(shift / 2) === Math.trunc(shift / 2)",
    "Math.sign(shift) + 1 > axis",
    "Number.isInteger(Math.sqrt(product(x.shape)))",
    "shift % 2 === 1",
    "-shift < axis - (rank - 1)",
    "options.ratio > 0 && options.ratio <= 1",
    "Math.floor(size * options.ratio) >= 1",
    "new Set(list).size === list.length",
    "areAxes(list, rank)",
    "equal(x.shape.slice(-2), y.shape.slice(0, 2))",
    "equal(x.shape, [y.shape[0]])",
    "equalBut(axis, x.shape, y.shape)",
    "equalBut(shift, x.shape, y.shape)",
    "[1, 2, 4].includes(axis)",
    "[x, y].every((it) => it.shape.length > axis)",
    "['float32', 'float16'].includes(x.dataType) || x.dataType === y.dataType",
    "x.dataType.startsWith('int')",
    "options.layout === 'nchw' || channels > 1",
    "x.shape[options.layout.indexOf('c')] > 1",
    "({nchw: 1, nhwc: 3})[options.layout] > axis",
    "typeof parts === 'number' ? parts > 1 : sum(parts) > 1",
    "(parts.length ?? parts) < 2",
    "castTo(x.dataType, shift) >= 0",
    "x.shape.join() === y.shape.join()",
    "list.find((n) => n > 1) === 2",
    "options.layout[1] === 'c'",
    "list.some((n) => n !== 1)",
    "list.some((n) => n > 1)",
    "[Math.floor, Math.ceil].some((round) => round(shift / 2) === axis)",
]
SHAPES = [
    "x.shape.slice(axis)",
    "x.shape.slice(shift)",
    "x.shape.slice(1, -1)",
    "x.shape.slice(shift, axis)",
    "x.shape.slice(-axis)",
    "x.shape.toSpliced(axis, 1)",
    "x.shape.toSpliced(shift, 0, 7)",
    "x.shape.toSpliced(-1, axis, 5, 6)",
    "x.shape.with(shift, 9)",
    "x.shape.with(0, 5).with(-1, 6)",
    "x.shape.toReversed()",
    "[...x.shape].reverse().concat(y.shape, 3)",
    "[2, ...x.shape.slice(0, -1), ...(options.flag ? [3] : []), rank + 1]",
    "x.shape.map((d, i) => (list.includes(i) ? 1 : d))",
    "x.shape.map((d, i) => d + (list[i] ?? 0))",
    "x.shape.slice(1).map((d, i) => d + i)",
    "x.shape.filter((d, i) => i !== axis && d > 1)",
    "x.shape.flatMap((d, i) => (i === axis ? [1, d] : d))",
    "range(rank).slice(1).map((i) => x.shape[i] * i)",
    "range(shift).map((i) => i + 1)",
    "Array.from({length: axis}, (_, i) => i + 2)",
    "[...Array(axis).fill(1), ...x.shape]",
    "[product(x.shape.slice(0, axis)), product(x.shape.slice(axis))]",
    "[x.shape.reduce((a, b) => Math.max(a, b))]",
    "x.shape.map((d) => d / 2).map(Math.ceil)",
    "reducedShape(x.shape, list, options.flag)",
    "both ?? x.shape",
    "options.mask?.shape ?? pads.map((pad) => pad + 1)",
    "inLayout(options.layout, {n: 1, c: channels, h: 5, w: axis + 1})",
    "options.layout === 'nhwc' ? [1, channels] : [channels, 1]",
    "['h', 'w'].map((it) => image.shape[options.layout.indexOf(it)])",
    "[isWide ? 2 : options.flag ? 3 : 4, 1 + (rank > 1)]",
    "[...options.layout].map((it) => (it === 'c' ? axis + 1 : 2))",
    "[...x.shape.keys()].map((i) => i + 1)",
    "[x.shape, y.shape].flat()",
    "[...x.shape, 2].sort((a, b) => b - a)",
    "Array.isArray(parts) ? parts : [parts]",
]
OPTIONS = {
    "flag": {"type": "boolean", "default": False},
    "strict": {"type": "boolean"},
    "limit": {"type": "unsigned long"},
    "ratio": {"type": "double", "default": 1},
    "pads": {"type": "sequence<unsigned long>"},
    "layout": {"type": "MLInputOperandLayout", "default": "nchw"},
    "mask": {},
}
ARGUMENTS = {
    **{name: {} for name in ("x", "y", "image")},
    "axis": {"type": "unsigned long"},
    "shift": {"type": "long"},
    "list": {"type": "sequence<unsigned long>"},
    "parts": {"type": "(unsigned long or sequence<unsigned long>)"},
}


def described(parameters):
    return {name: {**it, "description": "One."} for name, it in parameters.items()}


def write_probes(folder):
    """An op for each expression."""
    operands = {name: {"types": "any"} for name in ("x", "y", "mask")}
    operands |= {"image": {"types": "any", "ranks": 4}, "output": {"types": "same as x", "shape": "x.shape"}}
    family = {
        "description": "A probe.",
        "formula": "x",
        "arguments": described(ARGUMENTS),
        "options": "MLProbeOptions",
        "supportLimits": "MLProbeSupportLimits",
        "operands": operands,
        "sizes": SIZES,
        "decomposition": "return x;",
        "tolerance": 0,
    }
    ops = {f"check{n}": {"checks": [{"require": it}]} for n, it in enumerate(CHECKS)}
    ops |= {f"shape{n}": {"operands": {"output": {"shape": it}}} for n, it in enumerate(SHAPES)}
    dictionaries = {"MLProbeOptions": {"members": described(OPTIONS)}}
    text = json.dumps({"format": 1, "dictionaries": dictionaries, "family": family, "ops": ops})
    (folder / "probes.yaml").write_text(text)
    (folder / "webnn.yaml").write_bytes((BUNDLED / "opdefs/shared/webnn.yaml").read_bytes())


@pytest.fixture(scope="module")
def probes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("probes")
    write_probes(folder)
    model = load_model([folder])
    text = executable_text(model, model.ops.values()).text
    return model, Interpreter(Spec(TextFile(Path("probes.bs"), text)))


def calls(name, count=32):
    pick = random.Random(1)

    def numbers(least):
        return [pick.randint(least, 3) for _ in range(pick.randint(0, 3))]

    def tensor():
        return Tensor(pick.choice(["float32", "int32", "uint8"]), tuple(numbers(1)))

    for _ in range(count):
        x = tensor()
        options = {
            "flag": pick.random() < 0.5,
            "strict": pick.random() < 0.5,
            "limit": pick.randint(0, 3),
            "ratio": pick.choice([-1, 0, 0.4, 1, 1.5]),
            "pads": pick.choice([numbers(0), [1, 0], [2, 1]]),
            "layout": pick.choice(["nchw", "nhwc"]),
            "mask": tensor(),
        }
        arguments = {
            "x": x,
            "y": pick.choice([tensor(), tensor(), x]),
            "image": Tensor("float32", (2, pick.randint(1, 2), 3, pick.randint(1, 4))),
            "axis": pick.randint(0, 3),
            "shift": pick.randint(-3, 3),
            "list": numbers(0),
            "parts": pick.choice([pick.randint(1, 3), numbers(1)]),
        }
        yield Call(name, arguments, {key: it for key, it in options.items() if pick.random() < 0.6})


def outcomes(probes, name):
    """Those of the calls for which the expression has a value. Each is the same by steps."""
    model, steps = probes
    assert steps.unread(name) is None and not steps.faults(name)
    found = set()
    for call in calls(name):
        try:
            expected = tuple(it.shape for it in describe(model, call))
        except InvalidCall:
            expected = None
        except (InputError, ResultMismatch):
            continue
        try:
            actual = tuple(it.shape for it in steps.run(call).outputs)
        except StepsThrow:
            actual = None
        assert actual == expected, call
        found.add(expected)
    return found


@pytest.mark.parametrize("require", CHECKS)
def test_a_check_means_the_same_in_steps(probes, require):
    found = outcomes(probes, f"check{CHECKS.index(require)}")
    assert None in found and len(found) > 1


@pytest.mark.parametrize("shape", SHAPES)
def test_a_shape_means_the_same_in_steps(probes, shape):
    assert len(outcomes(probes, f"shape{SHAPES.index(shape)}") - {None}) > 1
