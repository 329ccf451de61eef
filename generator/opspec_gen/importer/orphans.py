"""Takes out of an op's definition the parts that use what the spec no longer has."""

from collections.abc import Set

from opspec_gen.importer.sheet import ChangeSheet
from opspec_model import Op
from opspec_model.sources import javascript


def clear_orphans(op: Op, lost: Set[str], lost_ops: Set[str], sheet: ChangeSheet) -> None:
    """`lost` are its own arguments and options."""
    if not (lost or lost_ops):
        return
    definition, changes, used = op.definition, dict[tuple[str, ...], object](), set[str]()

    def is_orphan(*expressions: str | None) -> bool:
        found = op.names_in(filter(None, expressions)) & lost if lost else set()
        used.update(found)
        return bool(found)

    changes |= {("sizes", name): None for name, size in definition.sizes.items() if is_orphan(size)}
    written = op.node.value.get("checks", ())
    if checks := [str(check["require"]) for check in written if is_orphan(str(check["require"]))]:
        changes["checks", "remove"] = checks
    for name, row in op.limits.items():
        if name not in lost and is_orphan(row.shape):
            changes["operands", name, "shape"] = None
        if row.type_from in lost and is_orphan(row.type_from):
            changes["operands", name, "typeFrom"] = None
    if is_orphan(definition.tolerance.default, *definition.tolerance.by_type.values()):
        changes["tolerance",] = 0
    if definition.accumulates and is_orphan(definition.accumulates.terms):
        changes["accumulates", "terms"] = 1
    if definition.reference and is_orphan(_as_expression(definition.reference)):
        changes["reference",] = None
    if code := definition.decomposition:
        texts = [code, *(op.model.helpers[name].value for name in op.model.helpers_of(op))]
        called = {name for text in texts for name in javascript.properties_read(text, "builder")} & lost_ops
        used |= called
        if is_orphan(_as_expression(code)) or called:
            changes |= {(key,): None for key in ("decomposition", "caveats") if key in op.node.value}
    for path, value in changes.items():
        sheet.set(("ops", op.name, *path), value)
    if changes:
        sheet.declare_only(op.name, f"rewrite what is removed here, which used {', '.join(sorted(used))}.")


def _as_expression(body: str) -> str:
    return f"() => {{\n{body}\n}}"
