"""Compiles every piece of JavaScript in the definitions, whether or not a case reaches it."""

import re
from collections.abc import Iterable

import quickjs

from opspec_check.graph.expressions import expressions_of
from opspec_check.js.sandbox import new_engine
from opspec_check.kernels.registry import has_kernel
from opspec_gen.errors import InputError
from opspec_gen.model import Model, Op
from opspec_gen.snippets import Source, snippet_of

_PARSED = "parsed"


def compile_definitions(model: Model, ops: Iterable[Op]) -> None:
    """Raises InputError for the first bad definition."""
    engine = new_engine()
    for name, helper in model.helpers.items():
        _parse(engine, Source.written_at(helper.value.rstrip(), helper.node.text_at()), f"the helper {name}")
    for op in ops:
        expressions_of(op)
        if op.definition.decomposition is not None:
            _parse(engine, snippet_of(model, op).function, f"the decomposition of {op.name}")
        elif not has_kernel(op):
            raise InputError(f"{op.name} has no kernel, so it needs a decomposition", op.node.at())


def _parse(engine: quickjs.Context, source: Source, what: str) -> None:
    """The engine parses a whole script before it runs its first statement, which here ends it."""
    try:
        engine.eval(f"'use strict'; throw '{_PARSED}'; {{ {source.text}\n}}")
    except (quickjs.JSException, ValueError) as error:
        cause = str(error).split("\n")[0]
        if cause != _PARSED:
            line = re.search(r"<input>:(\d+)", str(error))
            location = source.origin(int(line[1]) if line else None)
            raise InputError(f"{what} is not valid JavaScript: {cause}", location) from None
