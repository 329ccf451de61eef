from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest

from opspec_check.search.hunt import Hunt
from opspec_check.search.judge import judge
from opspec_check.search.lab import Lab
from opspec_check.search.plan import USUAL_DEPTH
from opspec_check.search.subject import Subject
from opspec_model.definitions.snippets import Source
from opspec_model.errors import Location


@pytest.fixture(scope="session")
def lab_for(model):
    """A body as an op's function. In it, `b` is the builder and `c(n)` a constant. It starts on line 2."""

    def make(name, body):
        op = model.op(name)
        first = next(iter(op.definition.arguments))
        head = f"function {name}(b, {', '.join(op.definition.arguments)}, options) {{"
        text = f"{head} const x = {first}, c = (n) => b.constant(x.dataType, n);\n{body}\n}}"
        start = Location(Path("spec.bs"), 1)
        return Lab(model, Subject(op, Source.written_at(text, start), start, is_foreign=True))

    return make


@pytest.fixture(scope="session")
def find(lab_for):
    """The findings of a search without its random calls."""

    def run(name, body, seed=0):
        lab = lab_for(name, body)
        return Hunt(lab, partial(judge, lab), replace(USUAL_DEPTH, work=0), seed).run()

    return run
