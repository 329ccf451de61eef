"""`opspec build` and `opspec refresh` in a small project of a user's own, with the real Bikeshed."""

import json
import shutil
import subprocess
from pathlib import Path

import lxml.html
import pytest

from opspec.project import BUNDLED, Project

HOSTILE = (
    "<script>x</script> &amp; [TITLE] [[HTML]] [=list=] {{MLOperand}} |v| *a* **b** _c_ `d` 'e' \\* [f](g) "
    "<<< 1 >>> <!-- h --> Größe --"
)
QUOTED = json.dumps(HOSTILE)

# One proposal with a new op, a new option and a replaced decomposition.
OPDEFS = f"""\
format: 1
enums:
  MLOperandDataType: [float32, float16, int32, uint32, int64, uint64, int8, uint8]
  MLPace: [slow, fast]
dictionaries:
  MLOperatorOptions:
    inherits: null
    members: {{label: {{type: USVString, default: "", description: A name.}}}}
  MLIdentityOptions:
    members:
      pace: {{type: MLPace, default: slow, proposal: twice, description: How soon.}}
      hint: {{proposal: twice, description: "Ignored, whatever the `pace`."}}
family:
  description: A plain op.
  formula: {QUOTED}
  arguments: {{input: {{description: A tensor.}}}}
  operands:
    input: {{types: [float32, float16]}}
    output: {{types: same as input}}
  tolerance: 0
ops:
  neg:
    cases: [{{name: flips, arguments: {{input: [1]}}, expect: [-1]}}]
  identity:
    options: MLIdentityOptions
    supportLimits: MLIdentitySupportLimits
    operands: {{hint: {{types: same as input, shape: input.shape}}}}
    checks:
      - require: options.pace !== 'fast' || input.shape.length
        otherwise: "`pace` is fast for a scalar"
    decomposition: return builder.neg(builder.neg(input));
    cases: [{{name: keeps, arguments: {{input: [1]}}, expect: [1]}}]
  negTwice:
    proposal: twice
    operands: {{output: {{shape: "[...input.shape]"}}}}
    decomposition: |
      // {HOSTILE} </pre> ~~~ \\[A \\` —
      const N = 0, list = [N], unused = [list[N] <1, `${{N}}`];
      return builder.neg(builder.neg(input));
    cases: [{{name: keeps, arguments: {{input: [1]}}, expect: [1]}}]
"""

PROSE = """\
# Changes # {#changes}

<<< changes() >>>

<p id="in-a-paragraph"><<< evidence.names.hostile >>></p>

<<% for start in evidence.names.starts %>>
<<< start >>>

<<% endfor %>>
<<< table([[evidence.names.hostile]], ["Name"], id="in-a-table") >>>

<<< plot([1, 2], {evidence.names.hostile: [1, 2]},
         x_label=evidence.names.hostile, y_label="y", caption="A plot.") >>>
"""
STARTS = ["# one", "- two", "1. three", ": four", "Note: five", "Issue(6): six", "> seven", "---", "```"]


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Its definitions replace the bundled ones, which keeps the check short."""
    root = tmp_path / "my project"
    files = {
        "opspec.yaml": "format: 1\n",
        "opdefs/ops.yaml": OPDEFS,
        "spec/twice/proposal.yaml": f"format: 1\ntitle: {QUOTED}\nsummary: {QUOTED}\nreplaces: [identity]\n",
        "spec/twice/index.bs": PROSE,
        "spec/twice/decision.md": "It adds <!-- splice: op_links(ops.added) -->nothing<!-- /splice -->.\n",
        "spec/twice/evidence/names.json": json.dumps({"hostile": HOSTILE, "starts": STARTS}),
    }
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    monkeypatch.chdir(root)
    return root


def edit(path, old, new):
    text = Path(path).read_text(encoding="utf-8")
    assert old in text
    Path(path).write_text(text.replace(old, new, 1), encoding="utf-8")


def contents(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_builds_the_same_bytes_anywhere_and_keeps_text_as_text(project, cli, tmp_path, monkeypatch):
    outcome = cli("build", "twice", "--opdefs", "opdefs")
    assert outcome.status == 0, outcome.out
    assert "warning" not in outcome.out
    built = contents(project / "build")
    assert set(built) == {
        *("webnn.idl", "op-support-limits.json", "decompositions.js", ".opspec-build.json"),
        *("twice", "twice/index.bs", "twice/index.html", "twice/decision.md", "twice/decision.html"),
    }
    assert built["twice/decision.md"].endswith(b"-->`negTwice()`<!-- /splice -->.\n")

    page = lxml.html.fromstring(built["twice/index.html"].decode())
    places = [
        "title",
        "h1",
        ".p-summary p",
        "#in-a-paragraph",
        "#in-a-table td",
        ".legend li",
        ".decomposition p code",
    ]
    for place in places:
        assert " ".join(page.cssselect(place)[0].text_content().split()) == HOSTILE, place
    assert set(STARTS) <= {paragraph.text_content().strip() for paragraph in page.cssselect("main > p")}
    for block in page.cssselect(".decomposition pre"):
        assert block.text_content().strip() in built["decompositions.js"].decode()
    text = " ".join(page.text_content().split())
    assert "partial dictionary MLIdentitySupportLimits { MLTensorLimits hint; };" in text
    assert 'enum MLPace { "slow", "fast" };' in text
    steps = text.replace("'", "’")
    assert 'If options.pace is "fast" and input’s rank is 0, then throw a TypeError.' in steps
    assert "If options.hint exists, then: If its shape is not equal to input’s shape, then throw" in steps
    assert "Let outputShape be a clone of input’s shape." in steps

    # Elsewhere, in a git checkout, from read-only files of another age.
    other = Path(shutil.copytree(project, tmp_path / "other", ignore=shutil.ignore_patterns("build")))
    identity = ["-c", "user.name=T", "-c", "user.email=t@example.org", "-c", "commit.gpgsign=false"]
    for words in (
        ["init"],
        ["remote", "add", "origin", "https://github.com/a/b"],
        ["commit", "--allow-empty", "-m."],
    ):
        subprocess.run(["git", *identity, *words], cwd=other, check=True, capture_output=True)
    for path in (other / "spec").rglob("*.*"):
        path.chmod(0o444)
    monkeypatch.chdir(other)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    assert cli("build", "twice", "--opdefs", "opdefs", "--out", "deep/er").status == 0
    assert contents(other / "deep/er") == built


@pytest.fixture
def last_good(project):
    (project / "build/twice").mkdir(parents=True)
    for name in ("webnn.idl", "twice/index.bs", "twice/index.html"):
        (project / "build" / name).write_text("the last good output")
    before = contents(project / "build")
    yield
    assert contents(project / "build") == before


def test_a_failed_check_writes_nothing(last_good, cli):
    edit("opdefs/ops.yaml", "return builder.neg(builder.neg(input));", "return builder.neg(input);")
    outcome = cli("build", "twice", "--opdefs", "opdefs")
    assert outcome.status == 1
    assert "opdefs/ops.yaml:" in outcome.out and outcome.out.endswith("Nothing was written to build.\n")


def test_the_output_shape_that_the_steps_print_is_checked(last_good, cli):
    edit("opdefs/ops.yaml", "[...input.shape]", "[...input.shape, 1]")
    outcome = cli("build", "twice", "--opdefs", "opdefs")
    assert outcome.status == 1
    assert "the result has the shape [1], not that of '[...input.shape, 1]'" in outcome.out


def test_bikesheds_messages_point_at_the_authors_lines(last_good, cli):
    edit("spec/twice/index.bs", '<p id="in-a', 'See [=no such term=].\n<p id="in-a')
    edit("opdefs/ops.yaml", "How soon.", '"How {{MLSoon}}."')
    outcome = cli("build", "twice", "--opdefs", "opdefs")
    assert outcome.status == 1
    errors = {line.split(": error: Bikeshed: ")[0]: line for line in outcome.out.splitlines()}
    assert "no such term" in errors["spec/twice/index.bs:5"]
    assert "MLSoon" in errors["opdefs/ops.yaml:11"]


def test_a_bad_splice_or_name_is_status_2(last_good, cli):
    edit("spec/twice/index.bs", "changes()", "chnages()")
    for name, message in [
        ("twice", "index.bs:3: error: there is no splice"),
        ("twise", "did you mean 'twice'?"),
    ]:
        outcome = cli("build", name, "--opdefs", "opdefs")
        assert outcome.status == 2
        assert message in outcome.err


def test_never_writes_over_the_sources(project, cli):
    before = contents(project / "spec")
    outcome = cli("build", "twice", "--opdefs", "opdefs", "--out", "spec")
    assert (outcome.status, contents(project / "spec")) == (2, before)
    assert "cannot be an output" in outcome.err


def test_refresh_mends_the_projects_own_stale_record(project, cli):
    stale = cli("refresh", "--check", "--opdefs", "opdefs")
    assert stale.status == 1
    assert stale.out.startswith("spec/twice/decision.md:1: error: a generated part is stale")
    assert cli("refresh", "--opdefs", "opdefs").out == "spec/twice/decision.md: refreshed\n"
    assert "`negTwice()`" in (project / "spec/twice/decision.md").read_text()
    assert cli("refresh", "--check", "--opdefs", "opdefs").status == 0


def test_the_bundled_decision_records_are_up_to_date(cli, monkeypatch):
    monkeypatch.chdir(BUNDLED)
    outcome = cli("refresh", "--check")
    assert outcome.status == 0, outcome.out
    assert "accumulation-precision/decision.md: up to date" in outcome.out


SECTION = """\
sections:
  plain: {title: Plain <ops>, headingId: plain-ops, operation: plain/simple, description: They change little.}
family:
  section: plain
"""


def test_with_no_name_the_chapter_is_built_once_every_output_has_a_shape(project, cli, monkeypatch):
    monkeypatch.setattr(Project, "spec_folders", [project / "spec"])
    edit("opdefs/ops.yaml", "family:\n", SECTION)
    outcome = cli("build", "--opdefs", "opdefs")
    assert outcome.status == 0 and "the operator chapter is left out, since identity" in outcome.out
    assert not (project / "build/operators").exists()

    edit("opdefs/ops.yaml", "{types: same as input}", "{types: same as input, shape: input.shape}")
    outcome = cli("build", "--opdefs", "opdefs")
    assert outcome.status == 0 and "wrote build/operators/index.html" in outcome.out, outcome.out
    page = lxml.html.fromstring((project / "build/operators/index.html").read_text("utf-8"))
    assert page.get_element_by_id("plain-ops").text_content().endswith("Plain <ops>")
    assert HOSTILE in page.text_content() and "negTwice" not in page.text_content()


def test_a_fault_in_the_chapter_names_its_line_of_yaml(project, cli):
    edit("opdefs/ops.yaml", "  neg:\n", '  neg:\n    notes: ["See [=no such term=]."]\n')
    outcome = cli("build", "operators", "--opdefs", "opdefs")
    assert outcome.status == 1 and "opdefs/ops.yaml:23: error: Bikeshed" in outcome.out, outcome.out
    assert not (project / "build").exists()
