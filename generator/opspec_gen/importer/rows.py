"""The changes to an op's rows of limits."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from opspec_gen.drift import LIMIT_KEYS, Difference, is_stated, spelled_row, tables_of
from opspec_gen.importer.sheet import ChangeSheet
from opspec_model import Model
from opspec_model.sources.bikeshed.spec import Spec
from opspec_model.sources.bikeshed.tables import COLUMNS


def as_written(key: str, cell: str, data_types: Sequence[str], rows: Collection[str]) -> Any:
    """Return what a definition would hold for a cell. None if it cannot say that."""
    if cell.startswith("same as "):
        return cell if key in ("types", "ranks") and cell.removeprefix("same as ") in rows else None
    if key in ("ranks", "requiredRanks"):
        return (
            (int(cell) if cell.isdecimal() else cell)
            if re.fullmatch(r"\d\d?( to (\d\d?|N))?", cell)
            else None
        )
    if cell == "any":
        return cell if key == "types" else list(data_types)
    return [name for name in cell.split(", ") if name in data_types] or None


def is_open(types: Any) -> bool:
    """Whether an output's row leaves a choice of type."""
    return types == "any" or (isinstance(types, list) and len(types) > 1)


def new_row(
    spec: Spec, op: str, row: str, data_types: Sequence[str], rows: Collection[str]
) -> dict[str, Any]:
    """Return what a definition would hold for a row that only the spec has."""
    for table in tables_of(op, spec):
        if row in table.rows:
            cells = zip(COLUMNS, LIMIT_KEYS, spelled_row(data_types, table.rows[row]), strict=True)
            stated = ((key, cell) for column, key, cell in cells if is_stated(table, column, cell))
            written = {key: as_written(key, cell, data_types, rows) for key, cell in stated}
            return {key: value for key, value in written.items() if value is not None}
    return {}


def import_cells(model: Model, differences: Iterable[Difference], sheet: ChangeSheet) -> None:
    """Take over each cell of a table that drift found to differ."""
    for difference in differences:
        if not (difference.path[2:] and difference.spec):
            continue
        name, row, column = difference.path
        op, key = model.ops[name], LIMIT_KEYS[COLUMNS.index(column)]
        written = as_written(key, difference.spec, model.data_types, op.limits)
        if written is None:
            continue
        if key == "types" and isinstance(written, list):
            # The first type is the one that an operand has where a call or a case names none.
            written = sorted(written, key=[*op.limits[row].types, *written].index)
        sheet.set(("ops", name, "operands", row, key), written)
        if key == "types" and row in op.outputs and is_open(written) and not op.limits[row].type_from:
            sheet.declare_only(name, f"say which of its types {row} has.")
