"""Evaluates the JavaScript expressions of op definitions: sizes, checks, shapes and tolerances."""

import json
import re
import threading
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import quickjs

from opspec_check.runtime.engine import Thrown
from opspec_model import Op
from opspec_model.errors import InputError, Location
from opspec_model.values.data_types import TYPES, UNDECLARED_TYPES, is_float
from opspec_model.values.operand import Operand

MAX_SECONDS = 2
_MAX_BYTES = 64 * 2**20
# An MLNumber that a double might not hold goes in as a BigInt.
_LONG_INTEGER = re.compile(r'(?<=": )-?\d{16,}(?=[,}])')


def scope_text(values: Mapping[str, Any]) -> str:
    """Arguments and `options` as a JavaScript literal. It holds no tensor data, so it can key a cache."""
    text = _LONG_INTEGER.sub(r"\g<0>n", _encode(values))
    if None not in values.values():
        return text
    # JSON has no `undefined`. Of two entries with one key, the later holds.
    return text[:-1] + "".join(f", {name}: undefined" for name in values if values[name] is None) + "}"


def _descriptor(operand: Operand) -> dict[str, Any]:
    return {"shape": operand.shape, "dataType": operand.data_type}


_encode = json.JSONEncoder(default=_descriptor, check_circular=False).encode


def load_library(engine: Any, data_types: Iterable[str] = ()) -> None:
    """Load the functions that expressions and references may call."""
    for name in ("expressions.js", "small_floats.js"):
        engine.eval(Path(__file__).with_name(name).read_text(encoding="utf-8") + "\n;0")
    _teach_formats(engine, data_types)


def _teach_formats(engine: Any, data_types: Iterable[str]) -> None:
    for held in (TYPES[name] for name in data_types if name not in UNDECLARED_TYPES and is_float(name)):
        format = {"precision": held.precision, "minExponent": held.min_exponent}
        format_text = json.dumps(format | {"largest": held.largest, "overflow": held.overflow})
        engine.eval(f"$floatFormats.{held.name} = {format_text};0")


class _Evaluator:
    def __init__(self) -> None:
        self.context = quickjs.Context()
        self.context.set_memory_limit(_MAX_BYTES)
        self.context.set_time_limit(MAX_SECONDS)
        load_library(self.context)
        self.written: list[tuple[str, Location]] = []

    def compile(self, expression: str, location: Location) -> int:
        source = json.dumps(f"with ($values) return ({expression}\n);")
        try:
            self.context.eval(f"$compiled[{len(self.written)}] = new Function('$values', {source}); 0")
        except quickjs.JSException as error:
            raise InputError(f"'{expression}' is not an expression: {_cause(error)}", location) from None
        self.written.append((expression, location))
        return len(self.written) - 1

    def run(self, code: str) -> Any:
        try:
            return json.loads(self.context.eval(code) or "null")
        except quickjs.JSException as error:
            expression, location = self.written[self.context.eval("$running ?? -1")]
            raise InputError(f"the expression '{expression}' fails: {_cause(error)}", location) from None


def _cause(error: Exception) -> str:
    thrown = Thrown.read(error)
    return f"it ran for more than {MAX_SECONDS} s" if thrown.is_interruption else thrown.message


_engine = cache(_Evaluator)
_one_at_a_time = threading.RLock()


class Expressions:
    """The compiled expressions of one op."""

    def __init__(self, op: Op) -> None:
        definition, at = op.definition, op.node.at
        self._ids: dict[str, int] = {}
        sizes = json.dumps(
            {name: self._id(text, at("sizes", name)) for name, text in definition.sizes.items()}
        )
        self._checks = [
            self._id(c.require, at("checks", i, "require")) for i, c in enumerate(definition.checks)
        ]
        self._shapes = {
            name: self._id(row.shape, at("operands", name, "shape"))
            for name, row in op.inputs.items()
            if row.shape
        }
        self._outputs = {
            name: self._id(row.shape, at("operands", name, "shape"))
            for name, row in op.outputs.items()
            if row.shape
        }
        for key, text in {**definition.tolerance.by_type, "default": definition.tolerance.default}.items():
            self._id(text, at("tolerance", key))
        if definition.accumulates:
            self._id(definition.accumulates.terms, at("accumulates", "terms"))
        with _one_at_a_time:
            _teach_formats(_engine().context, op.data_types)
            self._sizes = _engine().context.eval(f"$defineSizes({sizes})")
        self._op = op
        self.evaluate = lru_cache(maxsize=512)(self._evaluate)
        self._latest: tuple[str, list[Any]] | None = None
        """The scope that was validated last, with its outputs' shapes."""
        self.validate = lru_cache(maxsize=512)(self._validate)

    def _id(self, expression: str, location: Location) -> int:
        if expression not in self._ids:
            with _one_at_a_time:
                self._ids[expression] = _engine().compile(expression, location)
        return self._ids[expression]

    def _evaluate(self, expression: str, scope: str) -> Any:
        """Return the value as JSON carries it: NaN, the infinities and undefined come back as None."""
        compiled = self._id(expression, self._op.node.at())
        with _one_at_a_time:
            return _engine().run(f"JSON.stringify($run({compiled}, $scope({scope}, {self._sizes})))")

    def output_shapes(self, scope: str) -> dict[str, Any]:
        """Return what each row of outputs that states a shape gives, for a valid call."""
        if not self._outputs:
            return {}
        with _one_at_a_time:
            if self._latest is None or self._latest[0] != scope:
                code = f"$validate($scope({scope}, {self._sizes}), [], {list(self._outputs.values())}, [])"
                self._latest = scope, _engine().run(code)[0]
            return dict(zip(self._outputs, self._latest[1], strict=True))

    def _validate(self, scope: str, present: frozenset[str]) -> int | dict[str, Any]:
        """The index of the first check that fails, or else the shape that each present operand must have."""
        shapes = {name: compiled for name, compiled in self._shapes.items() if name in present}
        if not (self._checks or shapes):
            return {}
        # The outputs are nearly always wanted next, and share the sizes that the checks work out.
        lists = f"{self._checks}, {list(shapes.values())}, {list(self._outputs.values())}"
        with _one_at_a_time:
            result = _engine().run(f"$validate($scope({scope}, {self._sizes}), {lists})")
            if isinstance(result, int):
                return result
            if len(result) > 1:
                self._latest = scope, result[1]
        return dict(zip(shapes, result[0], strict=True))


expressions_of = lru_cache(maxsize=2048)(Expressions)
