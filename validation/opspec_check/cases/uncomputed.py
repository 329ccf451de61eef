"""Finds the valid calls that nothing can compute, whether or not a case makes one."""

from collections.abc import Iterator

from opspec_check.runtime.kernels.table import built_in_kernels
from opspec_model import Op
from opspec_model.errors import Diagnostic


def uncomputed(op: Op) -> Iterator[Diagnostic]:
    """Yield a warning for each parameter and enum value that the op has and its kernel lacks."""
    kernel, definition, model = built_in_kernels().of(op), op.definition, op.model
    if kernel is None or definition.reference or definition.declared_only:
        return
    advice = (f"fix: give {op.name} a `reference`, which computes its values",)
    for name, parameter in op.parameters.items():
        if not kernel.heeds(op, name):
            if definition.decomposition is None:
                message = f"{op.name}: nothing computes a call that sets '{name}'"
                yield Diagnostic(message, op.node.at(), advice, "warning")
            continue
        enum, known = min(parameter.idl_type.leaves()), kernel.values_known(op.old_name(name))
        for index, value in enumerate(model.enums.get(enum, ()) if known else ()):
            if op.old_value(name, value) not in known:
                message = f"{op.name}: nothing computes a call with the {name} '{value}'"
                yield Diagnostic(message, model.definitions.enums[enum].node.at(index), advice, "warning")
