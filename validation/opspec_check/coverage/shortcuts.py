"""Wrong ways to compute an op, which a test of its values ought to fail."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

import numpy as np

from opspec_check.analysis.straying import Implementation, Straying
from opspec_check.numerics.conversion import narrow, widen
from opspec_check.numerics.reordered import WITHOUT_LAST, ReorderedSum
from opspec_check.runtime.builder import as_list
from opspec_check.runtime.sandbox import Script
from opspec_model import Op
from opspec_model.definitions.snippets import Source
from opspec_model.errors import Location
from opspec_model.sources.records import Record, validate
from opspec_model.sources.yaml_reader import read_yaml
from opspec_model.values.data_types import Array

FLOAT16_SUM = "a float16 sum"
_FORMULAS = Path(__file__).with_name("wrong_formulas.yaml")


class _FormulaFile(Record):
    format: Literal[1]
    formulas: dict[str, dict[str, str]]


def shortcuts(straying: Straying) -> Iterator[tuple[str, dict[str, Array]]]:
    """Yield the name and the outputs of each wrong way. Only the float16 sum is tried on several ops."""
    graph, (call, *others) = straying.graph, straying.exact.calls
    if any(bound.op.definition.accumulates for bound in straying.exact.calls):
        yield FLOAT16_SUM, straying.outputs(Implementation(ReorderedSum("float16")))
    if others:
        return
    if call.op.definition.accumulates:
        short = ReorderedSum("float32", arrangement=WITHOUT_LAST)
        yield "a sum without its last term", straying.outputs(Implementation(short))
    if straying.float_type == "float32" and not call.op.definition.accumulates:
        inputs = {
            name: replace(tensor, data=_through_float16(tensor.array))
            if tensor.data_type == "float32"
            else tensor
            for name, tensor in graph.inputs.items()
        }
        outputs = Straying(straying.model, replace(graph, inputs=inputs)).outputs(Implementation())
        yield (
            "computing in float16",
            {name: _through_float16(x) if x.dtype == np.float32 else x for name, x in outputs.items()},
        )
    for name, script in _scripts(call.op).items():
        results = as_list(straying.exact.builder.decompose(call, script, with_defaults=True))
        yield (
            name,
            {
                output: narrow(result.data, result.data_type)
                for output, result in zip(straying.truth, results, strict=True)
            },
        )


def _through_float16(values: Array) -> Array:
    return narrow(widen(narrow(values, "float16")), "float32")


@cache
def _formulas() -> dict[str, dict[str, str]]:
    return validate(_FormulaFile, read_yaml(_FORMULAS)).formulas


@lru_cache(maxsize=32)
def _scripts(op: Op) -> dict[str, Script]:
    head = f"function {op.name}(builder, {', '.join(op.definition.arguments)}, options) {{"
    head += "const c = (n) => builder.constant(input.dataType, n);"
    return {
        name: Script(Source.written_at(f"{head}\n{body}\n}}", Location(_FORMULAS)), strict=True)
        for name, body in _formulas().get(op.name, {}).items()
    }
