"""Points out the calls in upstream's examples and decompositions that a change of signature leaves behind."""

from collections.abc import Iterator

from opspec_gen.patch.draft import Draft
from opspec_gen.patch.reach import changes_of, existing_ops
from opspec_model import Op
from opspec_model.changes.kinds import Added, Removed, Selector
from opspec_model.sources import javascript
from opspec_model.sources.javascript import Syntax, part, text_of

_RESIGNING: tuple[Selector, ...] = ((Added, "argument"), (Removed, "argument"), "arguments")
_OUTDATING: tuple[Selector, ...] = (*_RESIGNING, "default", (Removed, "option"))


def check_callers(draft: Draft) -> None:
    """This must run after the renames, and before any code of the proposal's own is put in."""
    ops = {f"builder.{op.name}": op for op in existing_ops(draft.changes, *_OUTDATING)}
    if not ops:
        return
    replaced = {op.name for op in draft.changes.replaced}
    leaving = [function.span for function in draft.spec.declarations if function.name in replaced]
    for block in draft.spec.scripts:
        for node in javascript.walk(javascript.parse(block.code)):
            callee = (
                "".join(text_of(part(node, "function")).split()) if node.type == "call_expression" else ""
            )
            if op := ops.get(callee):
                start = block.source_span(*javascript.span_of(node, block.code)).start
                if not any(span.holds(start) for span in leaving):
                    for complaint in _complaints(draft, op, javascript.parts(part(node, "arguments"))):
                        draft.warn(f"this call of {op.name}() {complaint}", start)


def _complaints(draft: Draft, op: Op, arguments: list[Syntax]) -> Iterator[str]:
    changes = changes_of(draft.changes, op)
    if any(change.matches(*_RESIGNING) for change in changes):
        yield "still has the old arguments; rewrite it"
        return
    given = _keys(arguments[len(op.definition.arguments) :])
    if given is None:
        return
    for change in changes:
        if change.matches("default") and change.name not in given:
            yield f"relies on the old default of {change.name}; pass that value"
        elif change.matches((Removed, "option")) and change.name in given - op.options.keys():
            yield f"still passes {change.name}, which the proposal removes"


def _keys(options: list[Syntax]) -> set[str] | None:
    """Return the keys of a call's options, or None if the call does not spell them out."""
    if not options:
        return set()
    entries = javascript.parts(options[0])
    if options[0].type != "object" or any(entry.type == "spread_element" for entry in entries):
        return None
    return {text_of(part(entry, "key")).strip("'\"") for entry in entries}
