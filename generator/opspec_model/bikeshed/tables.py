"""A spec's tensor limits tables."""

import re
from dataclasses import dataclass

from opspec_model.bikeshed.text import Span, TextFile
from opspec_model.errors import InputError

COLUMNS = ("allowed data types", "required data types", "allowed ranks", "required ranks")


@dataclass(frozen=True)
class TableRow:
    cells: tuple[str, ...]
    """One for each of COLUMNS, as a reader sees it."""
    offsets: tuple[int, ...]
    start: int


@dataclass(frozen=True)
class LimitsTable:
    rows: dict[str, TableRow]
    """By operand, named as a definition names it."""
    span: Span


def limits_tables(text: str, file: TextFile) -> dict[str, list[LimitsTable]]:
    """Each op's tables: those that name it in their caption or, if that names no op, in `link-for`."""
    tables: dict[str, list[LimitsTable]] = {}
    for match in re.finditer(r"<table\b.*?(?:</table\s*>|\Z)", text, re.S | re.I):
        caption = re.search(r"<caption\b[^>]*>\s*Tensor\s+limits\s+for(.*?)</caption", match[0], re.S | re.I)
        tag = match[0].partition(">")[0]
        if caption or re.search(r"""\bid=["']?tensor-limits-""", tag):
            table = _table(text, Span(*match.span()), file)
            methods = r"(?:MLGraphBuilder/|\{\{)(\w+)\("
            for op in re.findall(methods, caption[1] if caption else "") or re.findall(methods, tag):
                tables.setdefault(op, []).append(table)
    return tables


def _table(text: str, span: Span, file: TextFile) -> LimitsTable:
    rows = {}
    for row in re.compile(r"<tr\b.*?(?=<tr\b|</table)", re.S | re.I).finditer(text, *span):
        cells = list(re.compile(r"<td\b[^>]*>(.*?)(?=</?t[dr]\b|$)", re.S | re.I).finditer(text, *row.span()))
        if not cells:
            continue
        if len(cells) != len(COLUMNS) + 1:
            message = f"a row of tensor limits has {len(COLUMNS) + 1} cells, not {len(cells)}"
            raise InputError(message, file.at(cells[0].start()))
        operand, *values = (_plain(cell[1]) for cell in cells)
        offsets = tuple(cell.start() for cell in cells[1:])
        rows[re.sub(r"^outputs\[(\d+)\].*", r"output\1", operand)] = TableRow(
            tuple(values), offsets, row.start()
        )
    return LimitsTable(rows, span)


def _plain(cell: str) -> str:
    """The text that a reader sees, less quotes and "'s items"."""
    cell = re.sub(r"\{\{(?:[^{}]*[/|])?([^{}]*)\}\}", r"\1", cell)
    cell = re.sub(r"\[=(?:[^\]]*[/|])?([^\]]*)=\]", r"\1", cell)
    return " ".join(re.sub(r'<[^>]*>|[*"`]', "", cell).split()).removesuffix("'s items")
