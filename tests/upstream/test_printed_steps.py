"""Printed steps, inside the real specification, pass Bikeshed and upstream's lint."""

import importlib.util
from pathlib import Path

from opspec_gen.render import idl
from opspec_gen.render.sections import Sections, blocks
from opspec_model.project.loader import load_model
from opspec_model.sources.bikeshed import markup
from opspec_steps.print.method import Steps

PROBES = Path(__file__).parents[1] / "steps/print/test_steps_meaning.py"


def as_algorithm(sections, op):
    """Under a name of its own, since the specification may have the method."""
    given = ", ".join(f"|{name}|" for name in [*op.definition.arguments, "options"])
    title = f"To <dfn export>run the printed {op.name}</dfn> given {given}, run the following steps:"
    return sections.algorithm(
        title, sections.prose.steps(Steps(sections.model, op, table="tensor-limits-gemm").whole(), op)
    )


def test_the_steps_of_every_op_and_every_probe_pass(model, spec_copy, complaints, tmp_path):
    found = importlib.util.spec_from_file_location("probes", PROBES)
    probes = importlib.util.module_from_spec(found)
    found.loader.exec_module(probes)
    probes.write_probes(tmp_path)
    own = Sections(load_model([tmp_path]))
    parts = [
        markup.code_block(idl.dictionary(own.model, "MLProbeOptions"), "idl"),
        own.members("MLProbeOptions"),
    ]
    for sections in (own, Sections(model.with_proposals([]))):
        parts += [as_algorithm(sections, op) for op in sections.model.ops.values()]
    path, before = spec_copy(), "Algorithms {#algorithms}"
    text = path.read_text(encoding="utf-8")
    assert before in text
    path.write_text(text.replace(before, f"{blocks(parts)}\n\n{before}"), encoding="utf-8")
    assert complaints(path) == ""
