"""Compiles every piece of JavaScript in the definitions, whether or not a case reaches it."""

from collections.abc import Iterable

from opspec_check.runtime.engine import syntax_error
from opspec_check.runtime.expressions import expressions_of
from opspec_check.runtime.kernels.table import built_in_kernels
from opspec_check.runtime.references import reference_source
from opspec_model import Model, Op
from opspec_model.definitions.snippets import Source, snippet_of
from opspec_model.errors import InputError


def compile_definitions(model: Model, ops: Iterable[Op]) -> None:
    """Raises InputError for the first bad definition."""
    for name, helper in model.helpers.items():
        _parse(Source.written_at(helper.value.rstrip(), helper.node.text_at()), f"the helper {name}")
    for op in ops:
        expressions_of(op)
        if op.definition.decomposition is not None:
            _parse(snippet_of(model, op).function, f"the decomposition of {op.name}")
        elif not (built_in_kernels().of(op) or op.definition.reference or op.definition.declared_only):
            message = f"{op.name} has no kernel, so it needs a decomposition or a reference"
            raise InputError(message, op.node.at())
        if op.definition.reference is not None:
            _parse(reference_source(op), f"the reference of {op.name}")


def _parse(source: Source, what: str) -> None:
    if error := syntax_error(f"{{ {source.text}\n}}", strict=True):
        location = source.origin(error.lines[0] if error.lines else None)
        raise InputError(f"{what} is not valid JavaScript: {error.message}", location)
