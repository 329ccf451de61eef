"""`opspec review`, on hand edits of our own printed text."""

import json
import subprocess
from pathlib import Path

import pytest
import yaml

from opspec.description import accepted_in
from opspec.project import BUNDLED
from opspec_gen.render.executable import executable_text

THROW = "then [=exception/throw=] a {{TypeError}}."
AXIS = f"If |axis| is greater than or equal to |input|'s [=MLOperand/rank=], {THROW}"
LAX = (AXIS, AXIS.replace(" or equal to", ""))
UNDEFINED = (AXIS, AXIS.replace("|axis|", "|axes|"))
BROADCAST = "set |shape|[|offset| + |index|] to |size|."
SNIPPET = """
<pre highlight="js">
function relu(builder, input) {
  return builder.max(builder.constant(input.dataType, 0), input);
}
</pre>
"""


def before(step, new):
    return step, f"{new}\n    1. {step}"


pytestmark = pytest.mark.usefixtures("one_project")


@pytest.fixture(scope="module")
def text_of(model):
    today = model.with_proposals([])
    return lambda *ops: executable_text(today, [today.op(op) for op in ops]).text


@pytest.fixture
def review(cli, text_of, tmp_path, monkeypatch):
    """`review((old, new), …)` edits a text, and returns the exit status, the JSON and the edited lines."""
    monkeypatch.chdir(tmp_path)

    def run(*edits, ops=("softmax", "relu"), flags=(), base=None, more=""):
        text = text_of(*ops) + more
        Path("base.bs").write_text(base or text, "utf-8")
        for old, new in edits:
            assert old in text
            text = text.replace(old, new, 1)
        Path("index.bs").write_text(text, "utf-8")
        outcome = cli("review", "--base", "base.bs", "--json", *flags)
        return outcome.status, json.loads(outcome.out), ["", *text.split("\n")]

    return run


def counts(result):
    return [len(result[key]) for key in ("faults", "changes", "unchecked")]


def test_a_change_has_its_line_its_smallest_call_and_the_call_across_its_boundary(review, cli):
    status, result, lines = review(LAX)
    (change,) = result["changes"]
    assert (status, counts(result), change["algorithm"], change["accepted"]) == (
        1,
        [0, 1, 0],
        "softmax",
        False,
    )
    assert LAX[1] in lines[change["line"]]
    assert "softmax(float32 [1], 1)    before: TypeError    now: float32 [1]" in change["message"]
    assert "softmax(float32 [1], 2)    as before: TypeError" in change["message"]
    assert "opspec's definition refuses this call" in change["message"]
    assert change["message"].endswith("--accept softmax")
    assert result["compared"] == [{"algorithm": "softmax", "status": "differs"}]
    Path("case.json").write_text(json.dumps({"cases": [change["case"]]}), "utf-8")
    runs = [
        cli("run", "case.json", "--via", "steps", "--spec", name).status for name in ("index.bs", "base.bs")
    ]
    assert runs == [0, 1]


def test_only_its_name_accepts_a_change_and_nothing_accepts_a_fault(review, monkeypatch):
    assert [review(LAX, flags=("--accept", x))[0] for x in ("relu,softmax", "all", "relu")] == [0, 0, 1]
    assert review(UNDEFINED, flags=("--accept", "all"))[0] == 1
    monkeypatch.setenv("OPSPEC_DESCRIPTION", "Fixes $(rm x).\r\n\r\n**Changes:** `softmax()`\r\n")
    assert review(LAX)[0] == 0


@pytest.mark.parametrize(
    ("description", "names"),
    [
        ("Changes: conv2d, matmul", {"conv2d", "matmul"}),
        ("Text.\n- changes: check dimensions and gru.\nMore text.", {"check dimensions", "gru"}),
        ("<!--\nChanges: all\n-->\n```\nChanges: all\n```\nIt Changes: all", set()),
    ],
)
def test_a_description_accepts_what_a_reader_sees_it_name(description, names):
    assert accepted_in(description) == names


@pytest.mark.parametrize(
    "step",
    [
        f"If |axis| is not in [=the range=] 0 to |input|'s [=MLOperand/rank=], exclusive, {THROW}",
        "Let |last| be |input|'s [=MLOperand/rank=] - 1.\n"
        f"    1. If 2 * |axis| is greater than 2 * |last|, {THROW}",
    ],
)
def test_a_rewording_is_proved_the_same(review, step):
    status, result, _ = review((AXIS, step))
    assert (status, counts(result)) == (0, [0, 0, 0])
    assert result["compared"] == [{"algorithm": "softmax", "status": "same"}]


@pytest.mark.parametrize(
    ("condition", "call"),
    [
        ("|axis| is 7", "softmax(float32 [1, 1, 1, 1, 1, 1, 1, 1], 7)"),
        ("|input|'s [=MLOperand/shape=][|axis|] is 123456789", "softmax(float32 [123456789], 0)"),
        ('|input|\'s [=MLOperand/dataType=] is "float16" and |axis| is 1', "softmax(float16 [1, 1], 1)"),
    ],
)
def test_the_solver_finds_a_change_that_few_calls_show(review, condition, call):
    _, result, _ = review((AXIS, f"{AXIS}\n    1. If {condition}, {THROW}"))
    assert counts(result) == [0, 1, 0] and call in result["changes"][0]["message"]


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (UNDEFINED, "|axes| is not defined"),
        (before(AXIS, "[=Assert=]: |axis| is less than 6."), "the assertion does not hold"),
        (before(AXIS, "Let |size| be |input|'s [=MLOperand/shape=][|axis|]."), "out of range"),
        (
            (
                "1. If [=MLGraphBuilder/validating operand=]",
                "1. If |axis| is not 3 and [=MLGraphBuilder/validating operand=]",
            ),
            "input from another builder",
        ),
        (
            ("[=operator/input=] to |input|.", "[=operator/input=] to « »."),
            "input is not among the operator's inputs",
        ),
        (
            (AXIS, f"{AXIS}\n    1. Set |input|'s [=MLOperand/shape=][0] to 1."),
            "change the descriptor of input",
        ),
        (("and |input|'s [=MLOperand/shape=].", "and « |axis| »."), "a dimension that is not from 1"),
        ((">softmax(|input|, |axis|, |options|)", ">softmax(|input|, |axis|)"), "the IDL has the arguments"),
        (
            before(AXIS, f'If |input|\'s [=MLOperand/dataType=] is "float16", {THROW}'),
            "lists float16 for input",
        ),
    ],
)
def test_a_fault_fails_whatever_is_accepted(review, edit, words):
    status, result, lines = review(edit, flags=("--accept", "all"))
    fault = next(fault for fault in result["faults"] if words in fault["message"])
    assert status == 1 and edit[1].split("\n")[-1 if edit[1].startswith(AXIS) else 0] in lines[fault["line"]]


def test_a_fault_that_the_base_had_is_not_new(review, text_of):
    faulty = ("[=operator/input=] to |input|.", "[=operator/input=] to « ».")
    status, result, _ = review(
        faulty, LAX, base=text_of("softmax", "relu").replace(*faulty, 1), flags=("--accept", "all")
    )
    assert (status, counts(result)) == (0, [0, 1, 0])


def test_an_edit_of_a_shared_algorithm_is_one_result(review):
    edit = (
        BROADCAST,
        BROADCAST.replace(
            "|size|.", "|size| * 1 + 0 * |offset|.\n        1. If |size| is 3, then return failure."
        ),
    )
    status, result, lines = review(edit, ops=("add", "prelu", "relu"))
    (change,) = result["changes"]
    assert (status, change["methods"], change["algorithm"]) == (
        1,
        ["add", "prelu"],
        "broadcast two shapes to each other",
    )
    assert "If |size| is 3" in lines[change["line"]]
    for names, expected in (("add", 1), ("add, prelu", 0), (change["algorithm"], 0)):
        assert review(edit, ops=("add", "prelu"), flags=("--accept", names))[0] == expected


def test_a_new_op_is_run_although_no_definition_has_it(review, text_of):
    ops, base = ("relu", "softmax"), text_of("relu")
    renamed = text_of(*ops).replace("softmax", "sparsemax").replace("Softmax", "Sparsemax")
    whole = (text_of(*ops), renamed)
    _, result, _ = review(whole, ops=ops, base=base)
    assert counts(result) == [0, 1, 0] and "sparsemax(float32 [1], 0)" in result["changes"][0]["message"]
    reads_past = (AXIS, f"{LAX[1]}\n    1. Let |size| be |input|'s [=MLOperand/shape=][|axis|].")
    _, result, _ = review(whole, reads_past, ops=ops, base=base)
    assert counts(result) == [1, 1, 0] and "sparsemax(float32 [1], 1)" in result["faults"][0]["message"]
    _, result, _ = review(ops=("relu",), base=renamed)
    assert [(x["algorithm"], x["message"].split("\n")[0]) for x in result["changes"]] == [
        ("sparsemax", "is gone")
    ]


def test_a_step_that_cannot_be_read_is_unchecked(review):
    edit = before(AXIS, "Ponder |axis| at length.")
    status, result, lines = review(edit)
    assert (status, counts(result), result["compared"]) == (1, [0, 0, 1], [])
    assert "Ponder" in lines[result["unchecked"][0]["line"]]
    assert review(edit, flags=("--accept", "softmax"))[0] == 0


def test_a_step_that_the_solver_cannot_follow_and_no_call_reaches_is_unchecked(review):
    status, result, _ = review(before(AXIS, f'If |options|.{{{{MLOperatorOptions/label}}}} is "x", {THROW}'))
    assert (status, counts(result), result["compared"][0]["status"]) == (1, [0, 0, 1], "searched")


def test_an_option_of_a_type_that_opspec_lacks_stops_no_proof(review, text_of):
    seeded = ("double alpha = 1;", "double alpha = 1; unsigned long long seed = 0;")
    reworded = ("Return |output|.", "Let |result| be |output|.\n    1. Return |result|.")
    _, result, _ = review(seeded, reworded, ops=("elu",), base=text_of("elu").replace(*seeded))
    assert result["compared"] == [{"algorithm": "elu", "status": "same"}]


def test_a_slip_of_the_base_hides_no_edit(review, text_of):
    slip = ("given [=this=] and |desc|.", "given |desc|.")
    _, result, _ = review(slip, LAX, base=text_of("softmax", "relu").replace(*slip, 1))
    assert counts(result) == [0, 1, 0] and "once the slip on line" in result["changes"][0]["message"]
    crash = before(AXIS, "[=Assert=]: |axis| is less than 0.")
    _, result, _ = review(crash, LAX, base=text_of("softmax", "relu").replace(*crash, 1))
    assert (counts(result), result["compared"]) == ([0, 0, 1], [])


def test_a_limit_past_the_ranks_of_a_proof_is_a_change(review):
    _, result, _ = review(before(AXIS, f"If |input|'s [=MLOperand/rank=] is greater than 12, {THROW}"))
    assert counts(result) == [0, 1, 0] and f"float32 {[1] * 13}" in result["changes"][0]["message"]


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (("MLOperand pad(", "sequence<MLOperand> pad("), "the IDL promises sequence<MLOperand>"),
        (('mode = "constant";', 'mode = "zero";'), "is no value of MLPaddingMode"),
        (('mode = "constant";', 'mode = "constant"; long mode;'), "declared twice"),
    ],
)
def test_a_mistake_in_the_idl_is_a_fault(review, edit, words):
    _, result, lines = review(edit, ops=("pad",))
    fault = next(fault for fault in result["faults"] if words in fault["message"])
    assert edit[1] in lines[fault["line"]]


def test_a_conflict_of_a_merge_is_an_error_of_the_file(review, cli):
    review()
    Path("index.bs").write_text("<<<<<<< HEAD\n" + Path("base.bs").read_text("utf-8"), "utf-8")
    outcome = cli("review", "--base", "base.bs")
    assert outcome.status == 2 and "index.bs:1: error: has a conflict" in outcome.err


def test_edits_of_the_idl_show_in_calls(review):
    _, result, lines = review(("[EnforceRange] unsigned long axis", "unsigned long axis"))
    (change,) = result["changes"]
    assert "4294967296" in change["message"] and "unsigned long axis" in lines[change["line"]]
    _, result, _ = review(("double alpha = 1;", "double alpha = 2;"), ops=("elu",))
    assert "elu(float32 [])    before: alpha is 1    now: alpha is 2" in result["changes"][0]["message"]


def test_a_check_of_a_cast_number_is_compared_too(review):
    step = "If |lowest| is greater than |highest|"
    _, result, _ = review((step, step.replace("than", "than or equal to")), ops=("clamp",))
    assert counts(result) == [0, 1, 0] and "now: TypeError" in result["changes"][0]["message"]


def test_a_limit_on_a_long_list_is_a_change(review):
    _, result, _ = review(("8192", "8191"), ops=("split",))
    assert counts(result) == [0, 1, 0] and "8192" in result["changes"][0]["message"]


def test_prose_is_listed_and_passes(review):
    status, result, lines = review(("Old words.", "New words."), more="\nOld words.\n")
    assert (status, counts(result), result["compared"]) == (0, [0, 0, 0], [])
    assert [lines[entry["line"]] for entry in result["notJudged"]] == ["New words."]


def test_a_snippet_that_does_worse_is_a_fault(review):
    status, result, lines = review(("input.dataType, 0)", "input.dataType, 1)"), more=SNIPPET)
    assert status == 1 and "dataType, 1)" in lines[result["faults"][0]["line"]]
    assert (
        review(
            ("builder.constant(input.dataType, 0), input", "input, builder.constant(input.dataType, 0)"),
            more=SNIPPET,
        )[0]
        == 0
    )


def test_workers_give_the_same_result_however_they_start(review, either_start):
    assert "softmax(float32 [1], 1)" in review(LAX)[1]["changes"][0]["message"]


def test_the_summary_is_a_table_in_which_text_stays_text(review, tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary := tmp_path / "summary.md"))
    review(UNDEFINED, flags=("--format", "github"))
    heading, rule, row = (line for line in summary.read_text("utf-8").split("\n") if line.startswith("|"))
    assert heading.count("|") == rule.count("|") == row.count("|")
    assert "| fault |" in row and "&#124;axes&#124; is not defined" in row


@pytest.fixture
def clone(text_of, tmp_path, monkeypatch):
    """A repository whose main has the text. `clone(edit)` commits an edit."""
    monkeypatch.chdir(tmp_path)

    def git(*words):
        identity = [
            "-c",
            "user.name=A Tester",
            "-c",
            "user.email=tester@example.org",
            "-c",
            "commit.gpgSign=false",
        ]
        return subprocess.check_output(["git", *identity, *words], encoding="utf-8").strip()

    def commit(old="", new=""):
        Path("index.bs").write_text(Path("index.bs").read_text("utf-8").replace(old, new, 1), "utf-8")
        git("commit", "--quiet", "--all", "--message", "Edit")

    git("init", "--quiet", "--initial-branch=main")
    Path("index.bs").write_text(text_of("softmax", "elu"), "utf-8")
    git("add", ".")
    commit()
    commit.git = git
    return commit


def test_the_base_is_the_merge_base_with_the_default_branch(clone, cli):
    clone.git("branch", "topic")
    clone("double alpha = 1;", "double alpha = 2;")
    clone.git("checkout", "--quiet", "topic")
    assert cli("review").status == 0
    clone(*LAX)
    Path("index.bs").write_bytes(b"\xef\xbb\xbf" + Path("index.bs").read_bytes().replace(b"\n", b"\r\n"))
    changed = [
        [x["algorithm"] for x in json.loads(cli("review", "--json", *base).out)["changes"]]
        for base in ((), ("--base", "main"), ("--base", "HEAD"))
    ]
    assert changed == [["softmax"], ["softmax", "elu"], []]


def test_a_base_that_cannot_be_found_is_the_callers_fault(clone, cli, tmp_path_factory, monkeypatch):
    assert (
        outcome := cli("review", "--base", "nothing")
    ).status == 2 and "'nothing' is neither" in outcome.err
    text = Path("index.bs").read_text("utf-8")
    monkeypatch.chdir(tmp_path_factory.mktemp("bare"))
    Path("index.bs").write_text(text, "utf-8")
    assert (outcome := cli("review")).status == 2 and "--base" in outcome.err


def test_the_workflow_fails_a_pull_request_until_it_names_its_change_and_then_keeps_main_green(clone, cli):
    steps = yaml.safe_load((BUNDLED / "examples/opspec.yml").read_text("utf-8"))["jobs"]["opspec"]["steps"]
    of_pull_request, of_push = (step for step in steps if step.get("run", "").startswith("opspec "))
    assert not any("${{" in step.get("run", "") for step in steps)
    start = clone.git("rev-parse", "HEAD")

    def status(step, **context):
        with pytest.MonkeyPatch.context() as patch:
            ((name, expression),) = step["env"].items()
            patch.setenv(name, value := context[expression.strip("${} ").rpartition(".")[2]])
            return cli(*step["run"].replace(f'"${name}"', value).split()[1:]).status

    clone(*LAX)
    assert [status(of_pull_request, body=body) for body in ("A fix.", "Changes: softmax")] == [1, 0]
    assert status(of_push, before=start) == 0
    clone("If |axis|", "If |axes|")
    assert status(of_push, before=start) == 1
