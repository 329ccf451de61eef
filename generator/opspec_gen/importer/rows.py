"""The changes to an op's rows of limits."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from opspec_gen.drift import LIMIT_KEYS, is_stated, spelled_limits, spelled_row, tables_of
from opspec_gen.importer.sheet import ChangeSheet
from opspec_model import Model
from opspec_model.bikeshed.spec import Spec
from opspec_model.bikeshed.tables import COLUMNS


def stated_cells(spec: Spec, op: str, row: str, data_types: Sequence[str]) -> dict[str, str]:
    """By a definition's key, and spelled as drift spells them."""
    for table in tables_of(op, spec):
        if row in table.rows:
            cells = zip(COLUMNS, LIMIT_KEYS, spelled_row(data_types, table.rows[row]), strict=True)
            return {key: cell for column, key, cell in cells if is_stated(table, column, cell)}
    return {}


def as_written(key: str, cell: str, data_types: Sequence[str], rows: Collection[str]) -> Any:
    """What a definition would hold for a cell. None if it cannot say that."""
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
    cells = stated_cells(spec, op, row, data_types).items()
    return {key: it for key, cell in cells if (it := as_written(key, cell, data_types, rows)) is not None}


def match_limits(model: Model, spec: Spec, sheet: ChangeSheet) -> None:
    for op in model.ops.values():
        for row, limits in op.limits.items():
            ours = dict(zip(LIMIT_KEYS, spelled_limits(op, limits), strict=True))
            for key, cell in stated_cells(spec, op.name, row, model.data_types).items():
                written = as_written(key, cell, model.data_types, op.limits)
                if cell == ours[key] or written is None:
                    continue
                sheet.set(("ops", op.name, "operands", row, key), written)
                if key == "types" and row in op.outputs and is_open(written) and not limits.type_from:
                    sheet.declare_only(op.name, f"say which of its types {row} has.")
