"""An op's signature and limits on its page, and what a proposal changes in them."""

import difflib
from collections.abc import Iterable, Iterator

from opspec.manual.myst import md
from opspec_gen.render import idl
from opspec_gen.render.differences import ChangeWording, amending
from opspec_gen.render.sections import Sections
from opspec_model import Model, Op
from opspec_model.changes.difference import Changes
from opspec_model.definitions.surface import surface_of
from opspec_model.sources.bikeshed.markup import Markup, one_line

_LIMITS = ["Operand", "Allowed types", "Required types", "Allowed ranks (N: any)", "Required ranks"]
# Every op has these, and they would bury what is its own.
_CORE_TYPES = ("MLOperandDataType", "MLOperatorOptions")


def signature(sections: Sections, op: Op) -> Iterator[str]:
    yield md.heading("Signature")
    if op.definition.method:
        yield md.code_block(_idl(sections.model, op), "idl")
    else:
        yield "It is no method of the builder: the specification only shows how to emulate it."
    common = sections.model.dictionaries["MLOperatorOptions"].members
    yield _arguments(op, op.definition.arguments, [name for name in op.options if name not in common])
    if op.definition.result:
        yield f"**Returns:** {md.prose(one_line(op.definition.result))}"


def limits(sections: Sections, op: Op) -> Iterator[str]:
    yield md.heading("Limits")
    yield "These are opspec's rules for a valid call. They are not the specification's steps."
    rows = [[_cell(text) for text in sections.limits_row(op, name)] for name in op.limits]
    yield md.rows(_LIMITS, rows, "limits")
    if shapes := {f"{name}.shape": row.shape for name, row in op.limits.items() if row.shape}:
        sizes = [[md.code(name), md.code(size)] for name, size in (shapes | op.definition.sizes).items()]
        yield f"Shapes and sizes, as {md.page_link('expressions', '../yaml.md#expressions')}:"
        yield md.rows(["Name", "Is"], sizes, "keys")
    if op.definition.checks:
        yield "A call also throws a `TypeError` unless each of these holds:"
        yield md.bullets([md.code(check.require) for check in op.definition.checks])


def changed(changes: Changes, name: str) -> Iterator[str]:
    """Yield what a proposal changes in the IDL, the limits and the checks of an op that WebNN has."""
    if name not in changes.before.ops or name not in changes.after.ops:
        return
    old, new = changes.before.op(name), changes.after.op(name)
    before, after = _idl(changes.before, old).split("\n"), _idl(changes.after, new).split("\n")
    if before != after:
        lines = [*difflib.unified_diff(before, after, n=len(before), lineterm="")][3:]
        yield md.code_block("\n".join(lines), "diff")
    arguments = [key for key in new.definition.arguments if key not in old.definition.arguments]
    if table := _arguments(new, arguments, [key for key in new.options if key not in old.options]):
        yield table
    if own := [change for change in amending(changes) if change.owner == name]:
        yield ChangeWording(changes, md, Sections(changes.after, upstream=False).prose).table(own)


def _idl(model: Model, op: Op) -> str:
    surface = surface_of(model)
    names = [name for name in surface.names_used_by(op) if name not in _CORE_TYPES]
    types = [idl.enum(model, name) for name in names if name in model.enums]
    types += [idl.dictionary(model, name) for name in names if name in surface.options]
    return idl.joined(idl.braces("partial interface MLGraphBuilder", [idl.method(op)]), *types)


def _arguments(op: Op, arguments: Iterable[str], options: Iterable[str]) -> Markup:
    rows = [[md.code(name), _cell(op.definition.arguments[name].description)] for name in arguments]
    rows += [[md.code(f"options.{name}"), _cell(op.options[name].description)] for name in options]
    return md.rows(["Argument", "Meaning"], rows, "keys")


def _cell(bikeshed: str) -> Markup:
    return md.from_bikeshed(one_line(bikeshed))
