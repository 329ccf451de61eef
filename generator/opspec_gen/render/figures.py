"""Evidence as prose wants it: formatted numbers, one record of many, a table."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from jinja2.runtime import Macro

from opspec_gen.render.dialects import Dialect
from opspec_model.errors import did_you_mean
from opspec_model.sources.bikeshed.markup import Markup

_MISSING = "—"


def number(value: Any, digits: int = 3, none: str = _MISSING) -> str:
    """Print `digits` significant digits, but cut no whole part: 0.00452, 65,504, 1.2e-7."""

    def spell(x: float) -> str:
        if x and not 1e-4 <= abs(x) < 1e15:
            return _scientific(x, digits)
        places = max(0, digits - 1 - math.floor(math.log10(abs(x)))) if x else 0
        text = f"{x:,.{places}f}"
        return text.rstrip("0").removesuffix(".") if places else text

    if isinstance(value, int):
        return f"{value:,}".replace("-", "−")
    return _spelled(value, none, spell)


def fixed(value: Any, places: int = 1, none: str = _MISSING) -> str:
    return _spelled(value, none, lambda x: f"{x:z,.{places}f}")


def scientific(value: Any, digits: int = 2, none: str = _MISSING) -> str:
    return _spelled(value, none, lambda x: _scientific(x, digits))


def percent(value: Any, places: int = 0, none: str = _MISSING) -> str:
    """Print a share as a percentage: 0.25 is 25%."""
    return _spelled(value, none, lambda x: f"{x:z,.{places}%}")


NUMBER_FILTERS: dict[str, Callable[..., str]] = {f.__name__: f for f in (number, fixed, scientific, percent)}


def _scientific(x: float, digits: int) -> str:
    mantissa, exponent = f"{x:.{digits - 1}e}".split("e")
    return f"{mantissa}e{int(exponent)}" if x else "0"


def _spelled(value: Any, none: str, spell: Callable[[float], str]) -> str:
    if value is None:
        return none
    x = float(value)
    if math.isnan(x):
        return "NaN"
    text = spell(x) if math.isfinite(x) else "∞" if x > 0 else "-∞"
    return re.sub(r"^-", "−", text)


def find(records: Iterable[Mapping[str, Any]], **wanted: Any) -> Mapping[str, Any]:
    """Return the one record that has these values."""
    records = list(records)
    found = [record for record in records if all(record.get(key) == wanted[key] for key in wanted)]
    if len(found) == 1:
        return found[0]
    values = {key: [str(record[key]) for record in records if key in record] for key in wanted}
    hints = (
        did_you_mean(str(wanted[key]), values[key]) for key in wanted if str(wanted[key]) not in values[key]
    )
    asked = " and ".join(f"{key} = {value!r}" for key, value in wanted.items())
    raise ValueError(f"{len(found)} records have {asked}, not one{next(filter(None, hints), '')}")


def lookup(record: Any, path: str) -> Any:
    """Follow a path such as `normal.worst.0`."""
    for key in path.split("."):
        if isinstance(record, list) and re.fullmatch(r"-?\d+", key):
            record = record[int(key)]
        elif isinstance(record, Mapping) and key in record:
            record = record[key]
        else:
            keys = record if isinstance(record, Mapping) else ()
            raise ValueError(f"a row has no key '{key}'{did_you_mean(key, keys)}")
    return record


def series(records: Iterable[Any], label: str, values: str) -> dict[str, Any]:
    """Return lines for a plot, from the paths to each record's label and to its values."""
    return {lookup(record, label): lookup(record, values) for record in records}


def data_table(
    dialect: Dialect, rows: Iterable[Any], columns: Any, caption: object = None, id: str | None = None
) -> Markup:
    """`columns` lists the headings of rows that are lists, or maps each heading to a part of a record."""
    if isinstance(columns, Mapping):
        rows = [[_cell(row, column) for column in columns.values()] for row in rows]
    head, cells = list(columns), [[_shown(dialect, value) for value in row] for row in rows]
    if not cells:
        raise ValueError("the table has no rows")
    if uneven := [row for row in cells if len(row) != len(head)]:
        raise ValueError(f"the table has {len(head)} columns, but a row of {len(uneven[0])} cells")
    return dialect.table([_shown(dialect, heading) for heading in head], cells, caption, id)


def _cell(row: Any, column: Any) -> Any:
    if isinstance(column, Macro):
        return Markup(" ".join(column(row).split()))
    path, _, style = (part.strip() for part in column.partition("|"))
    if not style:
        return lookup(row, path)
    match = re.fullmatch(r"(\w+)(?:\((\d+)\))?", style)
    if not match or match[1] not in NUMBER_FILTERS:
        hint = did_you_mean(style, NUMBER_FILTERS) or f"; use {', '.join(NUMBER_FILTERS)}, or a macro"
        raise ValueError(f"a column cannot be shown as '{style}'{hint}")
    return NUMBER_FILTERS[match[1]](lookup(row, path), *([int(match[2])] if match[2] else []))


def _shown(dialect: Dialect, value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float | None):
        return number(value)
    if isinstance(value, list):
        return Markup(", ".join(dialect.text(_shown(dialect, item)) for item in value))
    return value if isinstance(value, str) else str(value)
