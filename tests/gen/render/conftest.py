import json
import textwrap

import pytest

from opspec.project import BUNDLED
from opspec_gen.render.document import Document
from opspec_model.project.proposal import load_proposal


@pytest.fixture
def document(tmp_path, model):
    """`document("prose", manifest="replaces: [tanh]")` is a proposal in a folder of the test's own."""

    def make(prose="", manifest="", name="sample", files=None, evidence=None, definitions=model):
        texts = {
            "proposal.yaml": f"format: 1\ntitle: A sample\nsummary: For tests.\n{manifest}\n",
            "index.bs": textwrap.dedent(prose),
            **(files or {}),
            **{f"evidence/{stem}.json": json.dumps(data) for stem, data in (evidence or {}).items()},
        }
        for file, text in texts.items():
            path = tmp_path / "spec" / name / file
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        return Document(load_proposal(name, [BUNDLED / "spec", tmp_path / "spec"]), definitions)

    return make
