"""A spec's tensor limits tables."""

import html
import re
from dataclasses import dataclass

from opspec_model.errors import InputError
from opspec_model.sources.bikeshed.text import Span, TextFile

COLUMNS = ("allowed data types", "required data types", "allowed ranks", "required ranks")

_CAPTION = re.compile(r"<caption\b[^<>]*>\s*(?:Tensor\s+limits|Constraints)\s+for([^<]*)", re.I)
_ROW = re.compile(r"<tr\b.*?(?=<tr\b|</table|\Z)", re.S | re.I)
_CELL = re.compile(r"<t([dh])\b[^<>]*>(.*?)(?=</?t[dhr]\b|</thead|\Z)", re.S | re.I)
_METHOD = re.compile(r"(?:MLGraphBuilder/|\{\{)(\w+)\(")


@dataclass(frozen=True)
class TableRow:
    cells: tuple[str, ...]
    """There is a cell for each of COLUMNS, as a reader sees it. Empty where the table lacks that column."""
    offsets: tuple[int, ...]
    start: int
    sources: tuple[str, ...]
    """The same cells, with their markup."""


@dataclass(frozen=True)
class LimitsTable:
    rows: dict[str, TableRow]
    span: Span
    id: str
    ops: tuple[str, ...]
    """The ops that its caption names or, if that names none, its `link-for`."""
    columns: tuple[str, ...]
    """The columns that it has, out of COLUMNS. Older revisions have no required types or ranks."""
    fault: InputError | None
    """Why it cannot be read. It then has no rows."""


def find_tables(text: str, file: TextFile) -> list[LimitsTable]:
    tables = []
    for match in re.finditer(r"<table\b.*?(?:</table\s*>|\Z)", text, re.S | re.I):
        caption, span = _CAPTION.search(match[0]), Span(*match.span())
        tag = html.unescape(match[0].partition(">")[0])
        named = re.search(r"""\bid=["']?([\w-]+)""", tag)
        identifier = named[1] if named else ""
        if caption or identifier.startswith(("tensor-limits-", "constraints-")):
            ops = tuple(_METHOD.findall(caption[1] if caption else "") or _METHOD.findall(tag))
            try:
                columns, rows = _read(text, span, file)
                tables.append(LimitsTable(rows, span, identifier, ops, columns, None))
            except InputError as fault:
                tables.append(LimitsTable({}, span, identifier, ops, (), fault))
    return tables


def _read(text: str, span: Span, file: TextFile) -> tuple[tuple[str, ...], dict[str, TableRow]]:
    columns: tuple[str, ...] = COLUMNS
    rows = {}
    for row in _ROW.finditer(text, *span):
        cells = list(_CELL.finditer(text, *row.span()))
        if all(cell[1].lower() == "h" for cell in cells):
            headings = tuple(plain(cell[2]).lower() for cell in cells[1:])
            columns = headings if set(headings) & set(COLUMNS) else columns
            continue
        if len(cells) != len(columns) + 1:
            message = f"a row of tensor limits has {len(columns) + 1} cells, not {len(cells)}"
            raise InputError(message, file.at(cells[0].start()))
        under = dict(zip(columns, cells[1:], strict=True))
        sources = tuple(under[column][2] if column in under else "" for column in COLUMNS)
        offsets = tuple(under.get(column, cells[0]).start() for column in COLUMNS)
        operand = re.sub(r"^outputs\[(\d+)\].*", r"output\1", plain(cells[0][2]))
        rows[operand] = TableRow(tuple(map(plain, sources)), offsets, row.start(), sources)
    return tuple(column for column in COLUMNS if column in columns), rows


def plain(cell: str) -> str:
    """Return the text that a reader sees, less quotes and "'s items"."""
    cell = re.sub(r"\{\{(?:[^{}]*[/|])?([^{}]*)\}\}", r"\1", cell)
    cell = re.sub(r"\[=(?:[^\]]*[/|])?([^\]]*)=\]", r"\1", cell)
    return " ".join(html.unescape(re.sub(r'<[^>]*>|[*"`]', "", cell)).split()).removesuffix("'s items")
