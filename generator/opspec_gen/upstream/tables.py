"""A spec's tensor limits tables, read from its Bikeshed source."""

import re
from dataclasses import dataclass

from opspec_gen.errors import InputError, Location
from opspec_gen.model import DATA_TYPES, Limits, Ranks
from opspec_gen.upstream.idl import without_html_comments

COLUMNS = ("allowed data types", "required data types", "allowed ranks", "required ranks")


@dataclass(frozen=True)
class Row:
    cells: tuple[str, ...]
    """One for each of COLUMNS, spelled as `cells_of` spells them."""
    locations: tuple[Location, ...]


@dataclass(frozen=True)
class Table:
    rows: dict[str, Row]
    location: Location


def cells_of(limits: Limits) -> tuple[str, ...]:
    return (
        f"same as {limits.same_type_as}" if limits.same_type_as else _types(set(limits.types)),
        _types(set(limits.required_types)),
        f"same as {limits.same_rank_as}" if limits.same_rank_as else str(limits.ranks),
        str(limits.required_ranks),
    )


def limits_tables(bikeshed: str, start: Location) -> dict[str, list[Table]]:
    """Each op's tables: those that name it in their caption or, if that names no op, in `link-for`."""
    text = without_html_comments(bikeshed)
    tables: dict[str, list[Table]] = {}
    for match in re.finditer(r"<table\b.*?(?:</table\s*>|\Z)", text, re.S | re.I):
        caption = re.search(r"<caption\b[^>]*>\s*Tensor\s+limits\s+for(.*?)</caption", match[0], re.S | re.I)
        if caption:
            table = _table(match[0], start.below(text.count("\n", 0, match.start())))
            methods = r"(?:MLGraphBuilder/|\{\{)(\w+)\("
            for op in re.findall(methods, caption[1]) or re.findall(methods, match[0][: caption.start()]):
                tables.setdefault(op, []).append(table)
    return tables


def _table(source: str, start: Location) -> Table:
    rows = {}
    for row in re.finditer(r"<tr\b.*?(?=<tr\b|</table)", source, re.S | re.I):
        cells = list(
            re.compile(r"<td\b[^>]*>(.*?)(?=</?t[dr]\b|$)", re.S | re.I).finditer(source, *row.span())
        )
        if not cells:
            continue
        name, *places = (start.below(source.count("\n", 0, cell.start())) for cell in cells)
        if len(cells) != len(COLUMNS) + 1:
            raise InputError(f"a row of tensor limits has {len(COLUMNS) + 1} cells, not {len(cells)}", name)
        operand, *values = (_plain(cell[1]) for cell in cells)
        spelled = [*map(_spelled_types, values[:2]), *(str(Ranks()) if v == "N" else v for v in values[2:])]
        rows[re.sub(r"^outputs\[(\d+)\].*", r"output\1", operand)] = Row(tuple(spelled), tuple(places))
    return Table(rows, start)


def _plain(cell: str) -> str:
    """The text that a reader sees, less quotes and "'s items"."""
    cell = re.sub(r"\{\{(?:[^{}]*[/|])?([^{}]*)\}\}", r"\1", cell)
    cell = re.sub(r"\[=(?:[^\]]*[/|])?([^\]]*)=\]", r"\1", cell)
    return " ".join(re.sub(r'<[^>]*>|[*"`]', "", cell).split()).removesuffix("'s items")


def _spelled_types(cell: str) -> str:
    names = {name.strip() for name in cell.split(",")}
    return cell if cell.startswith("same as") else _types(names)


def _types(names: set[str]) -> str:
    """Order carries no meaning."""
    if names == set(DATA_TYPES):
        return "any"
    return ", ".join([*(name for name in DATA_TYPES if name in names), *sorted(names - set(DATA_TYPES))])
