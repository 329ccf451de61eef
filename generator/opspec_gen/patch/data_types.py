"""What the spec says of a data type beyond its enum and the limits: its buffers, its size and its casts.

If a type names its `ops`, then in every other op the patch replaces "any" with a list of types, and adds a
step that refuses the new one.
"""

import math
import textwrap

from opspec_gen.patch import parts, steps
from opspec_gen.patch.draft import Draft
from opspec_model.sources.bikeshed.markup import data_type
from opspec_model.sources.bikeshed.text import Span
from opspec_model.values.data_types import DATA_TYPE_ENUM, DataType
from opspec_model.values.js_values import js_literal
from opspec_model.values.wording import show_format, show_overflow
from opspec_steps.read.algorithms import Algorithm, algorithms_in

_VIEW_ROW = r"^[ \t]*<tr>\s*<td>\{\{MLOperandDataType/\"?(\w+)\"?\}\}</td>\s*<td>\{\{\w+Array\}\}.*\n"
_LISTED = r'\{\{MLOperandDataType/"(\w+)"\}\}'
_HEADER = rf"<th>(?:\s*{_LISTED},?)+(?=\s*</th>)"
_CONVERSION = """\
<div algorithm>
The <dfn>ConvertToSmallFloat</dfn>(|x|, |precision|, |minExponent|, |largest|, |overflow|) steps are:

1. If |x| is NaN, then return NaN.
1. If |x| is 0, then return |x|.
1. Let |magnitude| be min(abs(|x|), 2 * |largest|).
1. Let |exponent| be max(floor(log2(|magnitude|)), |minExponent|).
1. Let |spacing| be 2<sup>|exponent| - |precision| + 1</sup>.
1. Let |y| be |spacing| * [=ConvertToInt=](|magnitude| / |spacing|, 64, "unsigned").
1. If |y| is greater than |largest|, then set |y| to |overflow|.
1. If |x| is less than 0, then return -|y|.
1. Return |y|.

</div>"""


def add_type(draft: Draft, name: str) -> None:
    kind = draft.model.types[name]
    _add_view(draft, kind)
    _add_cast(draft, kind)
    _add_to_cast_table(draft, kind)
    if kind.is_float:
        _add_format(draft, kind)
    if kind.bits < 8:
        _add_packing(draft, name, kind.bits)


def remove_type(draft: Draft, name: str) -> None:
    for row in draft.spec.search_all(_VIEW_ROW, draft.spec.whole):
        if row[1] == name:
            draft.replace(Span(*row.span()), "")


def _add_format(draft: Draft, kind: DataType) -> None:
    """Say which numbers a float type holds, below the IDL that names it."""
    end = draft.file.line_end(draft.spec.text.index("</", draft.spec.idl[DATA_TYPE_ENUM].span.end))
    draft.replace(Span(end, end), f"\n{data_type(kind.name)} is {show_format(kind)}.\n")


def _add_to_cast_table(draft: Draft, kind: DataType) -> None:
    """The table of cast() has a row for each kind of input, and a column for each kind of target."""
    spec, types = draft.spec, draft.model.types
    headers = [cell for cell in spec.search_all(_HEADER, spec.whole) if cell[1] in types]
    rows = [
        cell for cell in headers if spec.text[cell.end() :].split("</th>", 1)[1].lstrip().startswith("<td")
    ]
    has_own_column = kind.is_float and kind.overflow != math.inf
    for cell in headers:
        last = types[cell[1]]
        is_alike = cell in rows or (last.overflow == math.inf and not has_own_column)
        if last.is_float == kind.is_float and is_alike:
            indent = draft.file.indent_at(cell.end())
            draft.replace(Span(cell.end(), cell.end()), f",\n{indent}{data_type(kind.name)}")
    if not (has_own_column and rows):
        return
    _append_cell(draft, headers[0].end(), "th", data_type(kind.name))
    for row in rows:
        outcome = f"If in range, nearest representable value.\n\nIf out of range, {show_overflow(kind)}."
        if types[row[1]].is_float:
            outcome = outcome.replace("out of range", "out of range or infinite")
            outcome += (
                "\n\nIf NaN, NaN." if kind.holds(math.nan) else "\n\nIf NaN, [=implementation-defined=]."
            )
        _append_cell(draft, row.end(), "td", outcome)


def _append_cell(draft: Draft, within: int, tag: str, content: str) -> None:
    end = draft.file.line_start(draft.spec.text.index("</tr>", within))
    cell = f"<{tag}>\n{textwrap.indent(content, '  ')}\n</{tag}>\n"
    draft.replace(Span(end, end), textwrap.indent(cell, draft.file.indent_at(end) + "  "))


def _add_view(draft: Draft, kind: DataType) -> None:
    rows = draft.spec.search_all(_VIEW_ROW, draft.spec.whole)
    if not rows:
        raise draft.spec.mismatch("found no table of the ArrayBufferView for each data type")
    bits = kind.bits
    is_native = kind.name in ("float64", "int16", "uint16")
    view = f"{kind.name.capitalize()}Array" if is_native else f"Uint{max(bits, 8)}Array"
    meaning = "" if is_native else " (the bits of each value)"
    if bits < 8:
        meaning = f" ({8 // bits} values in each element, the first in its lowest bits)"
    indent, end = draft.file.indent_at(rows[-1].start()), rows[-1].end()
    row = f"<tr>\n  <td>{{{{MLOperandDataType/{kind.name}}}}}</td>\n  <td>{{{{{view}}}}}{meaning}</td>\n"
    draft.replace(Span(end, end), textwrap.indent(row, indent))


def _algorithm(draft: Draft, name: str, scope: str = "") -> Algorithm:
    for algorithm in algorithms_in(draft.spec):
        if name in algorithm.names and not algorithm.method and scope in algorithm.scope:
            return algorithm
    raise draft.spec.mismatch(f"found no algorithm '{name}'")


def _add_cast(draft: Draft, kind: DataType) -> None:
    cast = _algorithm(draft, "cast")
    cases = [case for step in cast.steps for case in step.cases]
    if not cases:
        raise draft.spec.mismatch("this has no switch on the data type", cast.span.start)
    if kind.is_float:
        overflow = "+Infinity" if kind.overflow == math.inf else js_literal(kind.overflow)
        numbers = f"{kind.precision}, {kind.min_exponent}, {_power_form(kind.largest)}, {overflow}"
        result = f"[=ConvertToSmallFloat=](|x|, {numbers})"
        if "<dfn>ConvertToSmallFloat</dfn>" not in draft.spec.text:
            following = _algorithm(draft, "ConvertToInt").steps[0].span.start
            draft.insert_block(parts.algorithm_element(draft.spec, following).span.start, _CONVERSION)
    else:
        result = f'[=ConvertToInt=](|x|, {kind.bits}, "{"signed" if kind.lowest else "unsigned"}")'
    alike = [case for case in cases if ("float" in case.text) == kind.is_float] or cases
    end, indent = steps.lines_of(draft, alike[-1]).end, draft.file.indent_at(cases[0].span.start)
    draft.replace(Span(end, end), f"{indent}: {data_type(kind.name)}\n{indent}:: Return {result}.\n")


def _power_form(number: float) -> str:
    """Return a long whole number as a short one times a power of two."""
    if number < 2**20:
        return js_literal(number)
    exponent = (int(number) & -int(number)).bit_length() - 1
    return f"{int(number) >> exponent} * 2<sup>{exponent}</sup>"


def _add_packing(draft: Draft, name: str, bits: int) -> None:
    length = _algorithm(draft, "byte length", "MLOperandDescriptor")
    sizing = next((step for step in length.steps if "[=element size=]" in step.text), None)
    if sizing is None or "elementLength" not in steps.variables_of(length):
        raise draft.spec.mismatch(
            "this does not multiply |elementLength| by an element size", length.span.start
        )
    condition = f"|{length.parameters[0].name}|.{{{{MLOperandDescriptor/dataType}}}} is {data_type(name)}"
    steps.insert_before(
        draft, sizing, [f"1. If {condition}, then return ceil(|elementLength| / {8 // bits})."]
    )
