import re
import shutil
from pathlib import Path

import pytest
import yaml

from opspec_gen.patch.edits import SpecFile
from opspec_gen.render.dialects import Bikeshed, Markdown
from opspec_gen.render.text_edits import described, sentence
from opspec_model.changes.text_edits import read_edits
from opspec_model.errors import InputError
from opspec_model.sources.bikeshed.spec import Mismatch, Spec
from opspec_steps.read.placing import place, refuse_overlaps

TEXT = """\
# Privacy # {#privacy}
Timing can tell
devices apart.

So can memory,
at times.

# Ops # {#ops}

<details open algorithm>
  <summary>
    The <dfn method for=MLGraphBuilder>twice(|input|)</dfn> method steps are:
  </summary>
    1. If |input| is odd, then:
        1. Let |half| be 1.
    1. If |input| is huge,
        then stop.
    1. Return |input|.
</details>

<pre highlight="js">
    function twice(builder, input) {
      // One input is added
      // to the other.
      if (input.rank &lt; 2)
        log(input);
      builder.add(
        input, input);
    }
</pre>
"""
STEPS, CODE = {"algorithm": "twice()"}, {"function": "twice"}
RETURN = CODE | {"find": "builder.add(input, input)", "replace": "return builder.add(input, input)"}


@pytest.fixture
def edited(tmp_path):
    def run(*edits, text=TEXT):
        document = {"format": 1, "edits": [{"why": "Because."} | edit for edit in edits]}
        (tmp_path / "edits.yaml").write_text(yaml.safe_dump(document, sort_keys=False))
        file = SpecFile(Path("index.bs"), text)
        anchors = [anchor for edit in read_edits(tmp_path) for anchor in edit.anchors]
        placed = [(anchor, edit) for anchor in anchors for edit in place(Spec(file), anchor)]
        refuse_overlaps(Spec(file), placed)
        return file.patched([edit for _, edit in placed])

    return run


@pytest.mark.parametrize(
    ("edit", "old", "new"),
    [
        (RETURN, "builder.add(\n        input, input)", "return builder.add(input, input)"),
        (
            CODE | {"find": "rank < 2", "replace": "rank<n &&\n  a < b"},
            "rank &lt; 2",
            "rank&lt;n &&\n        a < b",
        ),
        (CODE | {"find": "added to", "replace": "put on"}, "added\n      // to", "put on"),
        (CODE | {"follows": ",", "find": "input", "precedes": ");", "replace": "b"}, ", input);", ", b);"),
        (CODE | {"find": "log", "below": "next();"}, "log(input);\n", "log(input);\n      next();\n"),
        (
            CODE | {"find": "input, input", "above": "a();"},
            "      builder.add",
            "      a();\n      builder.add",
        ),
        (STEPS | {"find": "is odd", "below": "1. Go."}, "be 1.\n", "be 1.\n    1. Go.\n"),
        (STEPS | {"find": "|half|", "below": "1. Go."}, "be 1.\n", "be 1.\n        1. Go.\n"),
        (STEPS | {"find": "stop", "above": "1. Go."}, "be 1.\n", "be 1.\n    1. Go.\n"),
        (STEPS | {"find": "1. Let |half| be 1.", "replace": ""}, "        1. Let |half| be 1.\n", ""),
        (STEPS | {"find": "is odd", "replace": ""}, " is odd", ""),
        (STEPS | {"find": "If", "times": 2, "replace": "When"}, "If", "When"),
        ({"section": "privacy", "find": "tell devices", "below": "New."}, "apart.\n", "apart.\n\nNew.\n"),
        ({"section": "privacy", "find": "Timing", "above": "New."}, "Timing", "New.\n\nTiming"),
        ({"section": "privacy", "find": "memory", "above": "New."}, "apart.\n", "apart.\n\nNew.\n"),
    ],
)
def test_an_edit_is_made_once_and_only_once(edited, edit, old, new):
    result = edited(edit)
    assert result == TEXT.replace(old, new) != TEXT
    with pytest.raises(Mismatch):
        edited(edit, text=result)


def test_an_edit_survives_reflowed_lines_and_changes_elsewhere(edited):
    moved = "Intro.\n\n" + TEXT.replace("add(\n        input, input)", "add( input,\n input )").replace(
        "odd", "even"
    )
    result = edited(RETURN, text=moved.replace("\n", "\r\n"))
    assert result.replace("\r\n", "\n") == "Intro.\n\n" + edited(RETURN).replace("odd", "even")


@pytest.mark.parametrize(
    ("edit", "line", "cause"),
    [
        (STEPS | {"find": "is even", "replace": "x"}, 12, "the algorithm 'twice()' does not have 'is even'"),
        (STEPS | {"find": "If |input|", "replace": "x"}, 14, "in 2 places, not 1"),
        (STEPS | {"find": "od", "replace": "x"}, 12, "does not have 'od'"),
        (STEPS | {"find": "is odd", "times": 2, "replace": "x"}, 14, "in 1 place, not 2"),
        (STEPS | {"find": "be 1. 1. If", "below": "1. Go."}, 15, "not within one step"),
        ({"algorithm": "twice", "find": "a", "replace": "x"}, None, "did you mean 'twice()'?"),
        ({"function": "thrice", "find": "a", "replace": "x"}, None, "has no function 'thrice'"),
        (RETURN | {"also": [{"find": "add", "precedes": "(", "replace": "sub"}]}, 27, "the same text"),
    ],
)
def test_an_anchor_that_does_not_fit_names_both_lines(edited, edit, line, cause):
    with pytest.raises(Mismatch, match=re.escape(cause)) as caught:
        edited(edit)
    assert caught.value.location.line == line
    assert re.search(r"edits\.yaml:\d+ ask", caught.value.notes[-1])


def test_skipped_text_is_replaced_only_while_it_has_its_digest(edited):
    edit = STEPS | {"find": "is huge … stop", "replace": "is fine"}
    with pytest.raises(Mismatch, match="skips") as caught:
        edited(edit)
    edit["digest"] = re.search(r"sha256-\w+", caught.value.notes[0])[0]
    reflowed = TEXT.replace("huge,\n        then", "huge, then")
    assert edited(edit, text=reflowed) == TEXT.replace("huge,\n        then stop", "fine")
    with pytest.raises(Mismatch, match="has changed since"):
        edited(edit, text=TEXT.replace("then stop", "then warn and stop"))


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({"find": "a", "replace": "b"}, "say where it is"),
        (STEPS | CODE | {"find": "a", "replace": "b"}, "only one of function"),
        (STEPS | {"find": "a"}, "give one of replace"),
        (STEPS | {"find": "a …", "replace": "b"}, "both sides"),
        (STEPS | {"find": " ", "replace": "b"}, "find"),
        (STEPS | {"find": "a", "replase": "b"}, "did you mean 'replace'"),
    ],
)
def test_a_bad_edit_is_an_error_at_its_line(edited, edit, cause):
    with pytest.raises(InputError, match=rf"edits\.yaml:\d+: .*{cause}"):
        edited(edit)


def test_a_reason_stays_text(edited, tmp_path):
    edited(RETURN | {"why": "It drops `sum` <b>and</b> [=more=]."})
    [edit] = read_edits(tmp_path)
    assert sentence(edit, Markdown()) == r"`twice()`: It drops `sum` &lt;b&gt;and&lt;/b&gt; \[=more=\]."
    assert "<b>" not in described(edit, Bikeshed())["why"]


@pytest.fixture
def propose_edit(small, cli, tmp_path, monkeypatch):
    root = Path(shutil.copytree(small.root, tmp_path / "project"))
    folder = root / "spec/wording"
    folder.mkdir()
    (folder / "proposal.yaml").write_text("format: 1\ntitle: Wording\nsummary: One word.\n")
    monkeypatch.chdir(root)

    def run(edit, out):
        (folder / "edits.yaml").write_text(f"format: 1\nedits:\n- {{why: It is plainer., {edit}}}\n")
        return cli("propose", "wording", "--opdefs", "opdefs", "--upstream", root, "--out", tmp_path / out)

    return run


def test_edits_reach_the_kit_and_a_lost_anchor_writes_nothing(propose_edit, tmp_path):
    assert propose_edit("section: programming-model, find: made of, replace: built of", "kit").status == 0
    assert "\n+A graph is built of " in (tmp_path / "kit/spec.patch").read_text()
    assert "- `programming-model`: It is plainer." in (tmp_path / "kit/pr.md").read_text()

    outcome = propose_edit("section: programming-model, find: a set of, replace: built of", "other")
    assert outcome.status == 2 and not (tmp_path / "other").exists()
    assert "index.bs:18: error" in outcome.err and "edits.yaml:3 asks for this edit" in outcome.err


def test_an_edit_that_breaks_a_function_writes_nothing(propose_edit, small, tmp_path):
    Path("index.bs").write_text(
        re.sub(r"input.shape.length &lt; 9 .*", "builder.softplus(input);", small.text)
    )
    outcome = propose_edit("function: softplus, find: return, replace: void", "kit")
    assert outcome.status == 1 and not (tmp_path / "kit").exists()
    assert "broken by the patch: softplus: invalid" in outcome.err
