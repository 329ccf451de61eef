from pathlib import Path
from textwrap import dedent

import pytest

from opspec_model.changes.difference import Changes
from opspec_model.project.loader import load_catalog

SHIFT = Path(__file__).parent / "data" / "shift"


@pytest.fixture(scope="session")
def catalog_of(tmp_path_factory):
    """`catalog_of(a=TEXT, b=("a", TEXT))`: three small ops, and changes files with TEXT from line 2."""

    def make(opdefs=SHIFT, **proposals):
        spec = tmp_path_factory.mktemp("spec")
        for name, proposal in proposals.items():
            *bases, text = proposal if isinstance(proposal, tuple) else [proposal]
            text = dedent(text[1:]) if text.startswith("\n ") else text
            (spec / name).mkdir()
            (spec / name / "proposal.yaml").write_text(
                f"format: 1\ntitle: T\nsummary: S\nbuildsOn: {bases}\n"
            )
            (spec / name / "changes.yaml").write_text(f"format: 1\n{text}\n", encoding="utf-8")
        return load_catalog([opdefs], [spec])

    return make


@pytest.fixture(scope="session")
def changed(catalog_of):
    """`changed(TEXT)`: the difference that one changes file makes."""

    def make(text, **keys):
        catalog = catalog_of(p=text, **keys)
        return Changes(catalog.model(frozenset()), catalog.model(frozenset({"p"})))

    return make
