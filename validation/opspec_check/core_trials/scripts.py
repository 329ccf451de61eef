"""Scripts that use WebNN rightly, and calls that misuse it. What each must do is our reading of its prose."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from opspec_check.core_trials.actions import NEW, USER_AGENT, Action
from opspec_model.values.graph import Reference
from opspec_model.values.operand import Buffer
from opspec_steps.run.values import Struct

MAX_RANK, MAX_BYTES = 8, 2**20
"""The implementation that the scripts run on has these limits."""

type CallSequence = list[Action]

_SQUARE = {"dataType": "float32", "shape": [2, 2]}
VIEWS = {
    "float32": "Float32Array", "float16": "Float16Array", "int32": "Int32Array", "uint32": "Uint32Array",
    "int64": "BigInt64Array", "uint64": "BigUint64Array", "int8": "Int8Array", "uint8": "Uint8Array",
}  # fmt: skip


def _numbers(*numbers: float, data_type: str = "float32") -> Buffer:
    return Buffer(VIEWS[data_type], np.array(numbers, data_type).tobytes())


def do(statement: str, *values: Any, **more: Any) -> Action:
    """Read `[NAME = ]RECEIVER.METHOD`. In a value, a string that starts with `$` names a variable."""
    gives, _, called = statement.rpartition(" = ")
    receiver, _, method = called.rpartition(".")
    return Action(receiver, method, tuple(map(_with_references, values)), gives, **more)


def _with_references(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_references(item) for key, item in value.items()}
    return Reference(value[1:]) if isinstance(value, str) and value.startswith("$") else value


def _get(attribute: str, expected: Any) -> Action:
    return do(attribute, expected=expected, is_getter=True)


def _refused(why: str, statement: str, *values: Any, error: str = "TypeError", **more: Any) -> Action:
    return do(statement, *values, error=error, why=why, **more)


START = [do("context = ml.createContext"), do(f"builder = {NEW}.MLGraphBuilder", "$context")]
_BUILDING = [
    *START,
    do("weights = context.createConstantTensor", _SQUARE, _numbers(1, 2, 3, 4)),
    do("x = builder.input", "x", _SQUARE),
    do("w = builder.input", "w", _SQUARE),
    do("tens = builder.constant", _SQUARE, _numbers(10, 20, 30, 40)),
    do("hundred = builder.constant", "float32", 100),
    do("units = builder.constant", "$weights"),
    do("sum = builder.add", "$x", "$tens"),
    do("y = builder.add", "$sum", "$hundred"),
    do("z = builder.add", "$w", "$units"),
]
_BUILD = do("graph = builder.build", {"y": "$y", "z": "$z"}, relies_on=("weights",))
_BUILT = [
    *_BUILDING,
    _BUILD,
    *(do(f"{name} = context.createTensor", _SQUARE | {"writable": True}) for name in ("forX", "forW")),
    *(do(f"{name} = context.createTensor", _SQUARE | {"readable": True}) for name in ("forY", "forZ")),
]
_INPUTS, _OUTPUTS = {"x": "$forX", "w": "$forW"}, {"y": "$forY", "z": "$forZ"}

MAIN: CallSequence = [
    *_BUILT,
    do("context.writeTensor", "$forX", _numbers(0.5, 1.5, 2.5, 3.5)),
    do("context.dispatch", "$graph", _INPUTS, _OUTPUTS),
    do("context.readTensor", "$forY", expected=_numbers(110.5, 121.5, 132.5, 143.5)),
    do("context.readTensor", "$forZ", _numbers(9, 9, 9, 9), expected=_numbers(1, 2, 3, 4)),
]
"""It computes y = x + tens + 100 and z = w + weights. Nothing is written to w, so it is zero."""

ENDINGS = [
    *(do(f"{name}.destroy") for name in ("context", "graph", "weights", "forX", "forY", "forZ")),
    do(f"{USER_AGENT}.context lost", "$context"),
]
"""The actions that end the life of an object. Each may come at any point of `MAIN`."""

_OTHER = [
    do("otherContext = ml.createContext"),
    do(f"otherBuilder = {NEW}.MLGraphBuilder", "$otherContext"),
    do("otherX = otherBuilder.input", "x", _SQUARE),
    do("otherY = otherBuilder.add", "$otherX", "$otherX"),
    do("otherTensor = otherContext.createTensor", _SQUARE | {"readable": True, "writable": True}),
    do("otherWeights = otherContext.createConstantTensor", _SQUARE, _numbers(1, 2, 3, 4)),
]
_BAD_SHAPES = {
    "a dimension is 0": [2, 0],
    "a dimension is 2**31": [2**31],
    "there are more than 2**31 − 1 elements": [2**16, 2**15],
    "the implementation does not support that rank": [1] * (MAX_RANK + 1),
    "the implementation does not support that many bytes": [MAX_BYTES // 4 + 1],
}
_BAD_BUFFERS = {
    "the buffer is too short": _numbers(1, 2, 3),
    "the buffer is too long": _numbers(1, 2, 3, 4, 5),
    **{
        f"the view is of {name}, and the tensor of float32": Buffer(view, bytes(16))
        for name, view in VIEWS.items()
        if name not in ("float32", "uint8")
    },
}
_ODD_NUMBERS = (math.nan, 1e300, -1e300, 1e-300, -1e-300, -0.0)
_GOOD_BUFFERS = [Buffer(kind, bytes(16)) for kind in ("ArrayBuffer", "SharedArrayBuffer", "Uint8Array")]


def _with_descriptors() -> list[Action]:
    actions = []
    for why, shape in _BAD_SHAPES.items():
        descriptor, size = _SQUARE | {"shape": shape}, 4 * int(np.prod(shape))
        buffer = Buffer("ArrayBuffer", bytes(size if size < 2 * MAX_BYTES else 0))
        actions += [
            _refused(why, "builder.input", "v", descriptor),
            _refused(why, "builder.constant", descriptor, buffer),
            _refused(why, "context.createTensor", descriptor),
            _refused(why, "context.createConstantTensor", descriptor, buffer),
        ]
    largest: tuple[list[int], ...] = ([], [1] * MAX_RANK, [MAX_BYTES // 4])
    return actions + [do("builder.input", "v", _SQUARE | {"shape": shape}) for shape in largest]


def _with_buffers(*calls: tuple[str, Any]) -> list[Action]:
    refused = [_refused(why, *call, buffer) for why, buffer in _BAD_BUFFERS.items() for call in calls]
    return refused + [do(*call, buffer) for buffer in _GOOD_BUFFERS for call in calls]


def _dispatch(why: str, inputs: dict[str, str] = _INPUTS, outputs: dict[str, str] = _OUTPUTS) -> Action:
    return _refused(why, "context.dispatch", "$graph", inputs, outputs)


_WHILE_BUILDING = [
    *_with_descriptors(),
    *_with_buffers(("builder.constant", _SQUARE), ("context.createConstantTensor", _SQUARE)),
    *(
        do("builder.constant", {"dataType": name, "shape": [2]}, _numbers(1, 2, data_type=name))
        for name in VIEWS
    ),
    *(do("builder.constant", name, 3) for name in VIEWS),
    *(do("builder.constant", name, x) for name in ("float32", "int32") for x in _ODD_NUMBERS),
    _refused("the name is empty", "builder.input", "", _SQUARE),
    _refused("another input has that name", "builder.input", "w", _SQUARE),
    _refused("the tensor is of another context", "builder.constant", "$otherWeights"),
    _refused("there is no output", "builder.build", {}),
    _refused("an output's name is empty", "builder.build", {"y": "$y", "": "$z"}),
    _refused("an output is of another builder", "builder.build", {"y": "$y", "z": "$otherY"}),
    _refused("an output is an input", "builder.build", {"y": "$y", "z": "$x"}),
    *(
        _refused("an output is a constant", "builder.build", {"y": f"${name}"})
        for name in ("tens", "hundred", "units")
    ),
    replace(_BUILD, failing="compile", error="OperationError", why="the graph cannot be compiled"),
    _refused(
        "the document may not use WebNN",
        f"{NEW}.MLGraphBuilder",
        "$context",
        error="SecurityError",
        failing="may use",
    ),
    *(
        _refused("no memory can be had", *call, error="UnknownError", failing=failing)
        for failing, call in (
            ("allocate", ("context.createTensor", _SQUARE)),
            ("allocate", ("context.createConstantTensor", _SQUARE, _numbers(1, 2, 3, 4))),
            ("copy", ("context.createConstantTensor", _SQUARE, _numbers(1, 2, 3, 4))),
        )
    ),
    _get("x.shape", [2, 2]),
    _get("hundred.shape", []),
    _get("units.dataType", "float32"),
]
_ONCE_BUILT = [
    *_with_buffers(("context.writeTensor", "$forX"), ("context.readTensor", "$forY")),
    *(replace(action, gives="") for action in (*_BUILDING[3:], _BUILD)),
    _refused("the tensor is not writable", "context.writeTensor", "$forY", _numbers(1, 2, 3, 4)),
    _refused("the tensor is not writable", "context.writeTensor", "$weights", _numbers(1, 2, 3, 4)),
    _refused("the tensor is of another context", "context.writeTensor", "$otherTensor", _numbers(1, 2, 3, 4)),
    *(
        _refused(why, "context.readTensor", tensor, *into, **more)
        for into in ((), (_numbers(1, 2, 3, 4),))
        for why, tensor, more in (
            ("the tensor is not readable", "$forX", dict[str, str]()),
            ("the tensor is not readable", "$weights", {}),
            ("the tensor is of another context", "$otherTensor", {}),
            ("its memory cannot be read", "$forY", {"error": "UnknownError", "failing": "read"}),
        )
    ),
    _refused("the graph is of another context", "otherContext.dispatch", "$graph", _INPUTS, _OUTPUTS),
    _dispatch("a tensor is given twice", {"x": "$forX", "w": "$forX"}),
    _dispatch("a tensor is given twice", outputs={"y": "$forY", "z": "$forY"}),
    _dispatch("a tensor is given twice", outputs={"y": "$forY", "z": "$forX"}),
    _dispatch("a tensor is of another context", _INPUTS | {"w": "$otherTensor"}),
    _dispatch("a tensor is of another context", outputs=_OUTPUTS | {"z": "$otherTensor"}),
    _dispatch("a tensor is a constant", _INPUTS | {"w": "$weights"}),
    _dispatch("an input is missing", {"x": "$forX"}),
    _dispatch("an output is missing", outputs={"y": "$forY"}),
    _dispatch("an input has an unknown name", {"x": "$forX", "v": "$forW"}),
    _dispatch("an output has an unknown name", outputs={"y": "$forY", "v": "$forZ"}),
    *(
        _get(f"forY.{name}", value)
        for name, value in {**_SQUARE, "readable": True, "writable": False}.items()
    ),
    _get("forX.constant", False),
    *(_get(f"weights.{name}", value) for name, value in {**_SQUARE, "constant": True}.items()),
]
_WITH_A_FURTHER_TENSOR = [
    (_SQUARE, _dispatch("there is an input too many", _INPUTS | {"v": "$further"})),
    (_SQUARE, _refused("the tensor is no constant", "spare.constant", "$further")),
    (
        _SQUARE | {"dataType": "int32"},
        _dispatch("a tensor has another data type", _INPUTS | {"w": "$further"}),
    ),
    *(
        (
            _SQUARE | {"shape": shape},
            _dispatch("a tensor has another shape", outputs=_OUTPUTS | {"z": "$further"}),
        )
        for shape in ([4], [1, 4], [2, 2, 1], [2, 3])
    ),
]
_GPU = Struct("GPUDevice", {})
_WHOLE = {"dataType": "int32", "shape": []}

OTHERS: list[CallSequence] = [
    *([*_BUILDING, *_OTHER, action] for action in _WHILE_BUILDING),
    *([*_BUILT, *_OTHER, action] for action in _ONCE_BUILT),
    *(
        [
            *_BUILT,
            do(f"spare = {NEW}.MLGraphBuilder", "$context"),
            do("further = context.createTensor", descriptor),
            action,
        ]
        for descriptor, action in _WITH_A_FURTHER_TENSOR
    ),
    *(
        [_refused(why, "ml.createContext", *values, error=error, failing=failing)]
        for values in ((), (_GPU,))
        for why, error, failing in (
            ("the document may not use WebNN", "SecurityError", "may use"),
            ("that type of context is not supported", "NotSupportedError", "supports"),
        )
    ),
    [do("context = ml.createContext", _GPU), _get("context.accelerated", True), *MAIN[1:], ENDINGS[0]],
    [
        START[0],
        _get("context.accelerated", True),
        ENDINGS[0],
        ENDINGS[0],
        _get("context.lost", {"message": ""}),
    ],
    [
        do("context = ml.createContext", {"accelerated": False, "powerPreference": "low-power"}),
        _get("context.accelerated", False),
    ],
    [*_BUILT, ENDINGS[1], ENDINGS[1], ENDINGS[3], ENDINGS[3], ENDINGS[0]],
    [*_BUILDING, do("builder.input", "unused", _SQUARE), *MAIN[len(_BUILDING) :]],
    *(
        [
            *_BUILDING,
            replace(_BUILD, is_interrupted=True),
            replace(action, gives="", error="InvalidStateError", why="the builder has begun to build"),
        ]
        for action in (_BUILDING[-1], _BUILD)
    ),
    [
        *_OTHER,
        *START,
        ENDINGS[0],
        do("otherContext.readTensor", "$otherTensor", expected=_numbers(0, 0, 0, 0)),
    ],
    [
        *_OTHER,
        do("otherGraph = otherBuilder.build", {"y": "$otherY"}),
        do("otherOutput = otherContext.createTensor", _SQUARE),
        *START,
        ENDINGS[0],
        do("otherContext.dispatch", "$otherGraph", {"x": "$otherTensor"}, {"y": "$otherOutput"}),
    ],
    [
        *_BUILT,
        replace(
            MAIN[-1], is_interrupted=True, expected=None, error="TypeError", why="the buffer is detached"
        ),
        do(f"{USER_AGENT}.detach"),
    ],
    [
        *START,
        do("rounded = builder.constant", "int32", 3.5),
        do("y = builder.add", "$rounded", "$rounded"),
        do("graph = builder.build", {"y": "$y"}),
        do("forY = context.createTensor", _WHOLE | {"readable": True}),
        do("context.dispatch", "$graph", {}, {"y": "$forY"}),
        do("context.readTensor", "$forY", expected=_numbers(8, data_type="int32")),
    ],
    # The text defines these for its prose, and no step uses them.
    *(
        [do(f"{USER_AGENT}.{name}", *shapes, expected=holds)]
        for name, shapes, holds in (
            ("bidirectionally broadcastable", ([2, 1], [3]), True),
            ("bidirectionally broadcastable", ([2], [3]), False),
            ("blockwise broadcastable", ([2], [6]), True),
            ("blockwise broadcastable", ([6], [2]), False),
        )
    ),
]
