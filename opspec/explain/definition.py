"""An op's definition at a glance, as plain data and as text."""

import textwrap
from collections.abc import Iterable, Iterator
from typing import Any

from opspec_check.runtime.kernels.table import built_in_kernels
from opspec_gen.render import idl
from opspec_model import Limits, Model, Op
from opspec_model.definitions.caveats import caveat_prose
from opspec_model.definitions.schema import Member
from opspec_model.definitions.snippets import snippet_of
from opspec_model.values.js_values import js_literal, spell_number
from opspec_model.values.wording import columns

_WIDTH = 100


def definition_data(model: Model, op: Op) -> dict[str, Any]:
    written = op.definition
    return {
        "op": op.name,
        "definedAt": str(op.node.at()),
        "proposal": written.proposal,
        "method": written.method,
        "description": _one_line(written.description),
        "formula": _one_line(written.formula),
        "signature": textwrap.dedent(idl.method(op)),
        "options": {name: _option(member) for name, member in op.options.items()},
        "limits": {name: _limits(row) for name, row in op.limits.items()},
        "sizes": {name: _one_line(expression) for name, expression in written.sizes.items()},
        "typeErrors": [_one_line(check.message) for check in written.checks],
        "accumulates": written.accumulates and _one_line(written.accumulates.covers),
        "tolerance": written.tolerance.model_dump(by_alias=True, exclude_none=True),
        "hasKernel": built_in_kernels().of(op) is not None,
        "reference": written.reference,
        "declaredOnly": written.declared_only,
        "snippet": snippet_of(model, op).text if written.decomposition else None,
        "caveats": [
            caveat.model_dump(by_alias=True, exclude={"example"}, exclude_defaults=True)
            | {"text": _one_line(caveat_prose(op, caveat)), "bounded": caveat.is_bounded}
            for caveat in written.caveats
        ],
        "cases": [case.name for case in written.cases],
    }


def definition_sections(op: Op, data: dict[str, Any]) -> dict[str, list[str]]:
    """Return lines under headings. A heading with nothing to say is left out."""
    remarks = [
        *([f"Proposed in {data['proposal']}."] if data["proposal"] else []),
        *([] if data["method"] else ["It is no method of MLGraphBuilder: the spec only emulates it."]),
        *([] if data["hasKernel"] else [f"It has no kernel: {_stand_in(data)}."]),
    ]
    caveats = (
        f"{', '.join(c['dataTypes'])}, {c['kind']}{'' if c['bounded'] else ', unbounded'}: {c['text']}"
        for c in data["caveats"]
    )
    sections = {
        f"{op.name} ({data['definedAt']})": _wrapped([data["description"], *remarks]),
        "Formula": [data["formula"]],
        "Signature": data["signature"].split("\n"),
        "Options": columns([name, *_option_cells(member)] for name, member in op.options.items()),
        "Limits": columns(_limits_rows(op)),
        "Sizes": [f"{name} = {expression}" for name, expression in data["sizes"].items()],
        "Also a TypeError if": _wrapped(data["typeErrors"]),
        "The accumulator holds": _wrapped([data["accumulates"] or ""]),
        f"Tolerance ({data['tolerance']['metric']})": columns(_tolerance_rows(op)),
        "Decomposition": (data["snippet"] or "None: it is a primitive.").split("\n"),
        "Reference": (data["reference"] or "").splitlines(),
        "Caveats": _wrapped(caveats),
        "Cases (--case N shows each step of one)": [f"{n}. {c}" for n, c in enumerate(data["cases"], 1)],
    }
    return {heading: lines for heading, lines in sections.items() if lines}


def _stand_in(data: dict[str, Any]) -> str:
    if data["declaredOnly"]:
        return "it is declared but not executed"
    return "its reference defines it" if data["reference"] else "its decomposition, unrounded, defines it"


def _option(member: Member) -> dict[str, Any]:
    default = spell_number(member.default) if isinstance(member.default, float) else member.default
    description = _one_line(member.description)
    return {"type": member.type, "default": default, "proposal": member.proposal, "description": description}


def _option_cells(member: Member) -> list[str]:
    default = "" if member.default is None else f" = {js_literal(member.default)}"
    return [member.type + default, f"proposed in {member.proposal}" if member.proposal else ""]


def _limits(row: Limits) -> dict[str, Any]:
    return {
        "types": list(row.types),
        "requiredTypes": list(row.required_types),
        "sameTypeAs": row.same_type_as,
        "typeFrom": row.type_from,
        "ranks": vars(row.ranks),
        "requiredRanks": vars(row.required_ranks),
        "sameRankAs": row.same_rank_as,
        "shape": row.shape,
    }


def _limits_rows(op: Op) -> Iterator[list[str]]:
    def listed(types: tuple[str, ...]) -> str:
        return "any" if len(types) == len(op.data_types) else ", ".join(types)

    yield [
        "",
        "types",
        "required",
        "ranks",
        "required",
        "shape" if any(r.shape for r in op.limits.values()) else "",
    ]
    for name, row in op.limits.items():
        types = f"same as {row.same_type_as}" if row.same_type_as else listed(row.types)
        ranks = f"same as {row.same_rank_as}" if row.same_rank_as else str(row.ranks)
        required = listed(row.required_types)
        yield [name, types, required, ranks, str(row.required_ranks), _one_line(row.shape or "")]


def _tolerance_rows(op: Op) -> list[list[str]]:
    types_by_expression: dict[str, list[str]] = {}
    for data_type in op.output_limits(0).types:
        types_by_expression.setdefault(op.definition.tolerance.for_type(data_type), []).append(data_type)
    return [[", ".join(types), _one_line(expression)] for expression, types in types_by_expression.items()]


def _wrapped(paragraphs: Iterable[str]) -> list[str]:
    return [line for text in paragraphs for line in textwrap.wrap(text, _WIDTH, subsequent_indent="  ")]


def _one_line(text: str) -> str:
    return " ".join(text.split())
