"""The whole specification runs: WPT tests its text, and the audit finds a bug in any of its algorithms."""

import json

import pytest

from opspec_evidence.mending import Mending

REFUSE = "then [=exception/throw=] a {{TypeError}}."
PLANTED = {
    "check dimensions is inverted": (
        "shape}} is not a [=valid dimension=], then return false",
        "shape}} is a [=valid dimension=], then return false",
        "rejects",
    ),
    "a buffer may be too long": (
        "[=BufferSource/byte length=] is not equal to",
        "[=BufferSource/byte length=] is less than",
        "too long",
    ),
    "build uses an undefined variable": (
        "[=set/Append=] |operand| to |operands|",
        "[=set/Append=] |operand| to |reached|",
        "|reached| is not defined",
    ),
    "build forgets inputs": (
        "then [=set/append=] |operand| to |inputs|",
        "then [=set/append=] |operand| to |operands|",
        "no input, no constant",
    ),
    "dispatch takes a tensor twice": (
        f"1. If |allTensors| contains any duplicate [=list/items=], {REFUSE}",
        "1. Do nothing.",
        "given twice",
    ),
    "dispatch swaps its maps": (
        "given |inputs| and |outputs|.",
        "given |outputs| and |inputs|.",
        "no tensor for its input",
    ),
    "a promise is never settled": ("to [=resolve=] |promise| with |graph|", "to do nothing", "never settled"),
    "an assertion fails": (
        "[=byte sequence/length=] is equal to |descriptor|'s",
        "[=byte sequence/length=] is less than |descriptor|'s",
        "assertion",
    ),
    "an unused input must be given": (
        "[=set/For each=] |operand| in |inputs|:",
        "[=set/For each=] |operand| in [=this=]'s [=MLGraphBuilder/graph=]'s [=computational graph/inputs=]:",
        "refuses a valid call",
    ),
    "any byte array fills a tensor": (
        "is a {{Uint8Array}} object",
        "is a {{Uint8Array}} object or an {{Int8Array}} object",
        "the view is of int8",
    ),
    "a tensor is not zeroed": (" and initialize all bytes to zeros", "", "the result is wrong"),
    "a built builder can build": (
        "{{MLGraphBuilder/[[hasBuilt]]}} is false and its {{MLGraphBuilder/[[context]]}}",
        "{{MLGraphBuilder/[[context]]}}",
        "has built",
    ),
    "a sentence cannot be read": (
        "[=queue/Enqueue=] |input| to |queue|",
        "Remember |input| for later",
        "unread",
    ),
    "softplus records softsign": (
        'for the "softplus" operation',
        'for the "softsign" operation',
        "named 'softsign'",
    ),
    "where swaps its inputs": (
        "to |condition|, |trueValue| and |falseValue|",
        "to |condition|, |falseValue| and |trueValue|",
        "order",
    ),
    "a bias is not connected": (
        "{{MLConv2dOptions/bias}} [=map/exists=], then add it to |operator|'s [=operator/inputs=]",
        "{{MLConv2dOptions/bias}} [=map/exists=], then do nothing",
        "bias is not among",
    ),
    "lstm's default activations are swapped": (
        '/"sigmoid"}}, {{MLRecurrentNetworkActivation/"tanh"}}, {{',
        '/"tanh"}}, {{MLRecurrentNetworkActivation/"sigmoid"}}, {{',
        "activations is not what",
    ),
}


@pytest.fixture
def edited(upstream, tmp_path):
    def edit(old, new):
        text = (upstream / "index.bs").read_text("utf-8")
        assert old in text
        (path := tmp_path / "index.bs").write_text(text.replace(old, new, 1), "utf-8")
        return path

    return edit


def cases_of(cli, *words):
    return {case["name"]: case for case in json.loads(cli("run", *words, "--json").out)["cases"]}


@pytest.mark.parametrize("name", PLANTED)
def test_the_audit_finds_a_planted_bug(cli, upstream, edited, name):
    old, new, shown = PLANTED[name]
    outcome = cli("audit", edited(old, new), "--against", upstream / "index.bs")
    assert outcome.status == 1 and shown in outcome.out, outcome.out


@pytest.mark.parametrize(
    ("first", "count", "before", "shown"),
    [(1430, 2, 1434, "the result is wrong"), (2215, 1, 2221, "has begun to build")],
    ids=["writeTensor copies late", "build marks the builder late"],
)
def test_a_step_that_is_put_off_to_the_timeline_is_found(
    cli, upstream, tmp_path, first, count, before, shown
):
    lines = (upstream / "index.bs").read_text("utf-8").split("\n")
    lines.insert(before - 1, lines[before - 1].partition("1.")[0] + lines[first - 1].lstrip())
    del lines[first - 1 : first - 1 + count]
    (path := tmp_path / "index.bs").write_text("\n".join(lines), "utf-8")
    outcome = cli("audit", path, "--against", upstream / "index.bs")
    assert outcome.status == 1 and shown in outcome.out, outcome.out


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("If |name| is empty, then", 'If |name| is "", then'),
        ("If |name| is empty, then", "If |name| is the empty string, then"),
        (
            "|namedDescriptors|[|name|] does not [=map/exist=]",
            "|namedDescriptors| does not [=map/contain=] |name|",
        ),
    ],
)
def test_a_rewording_of_the_core_passes(cli, upstream, edited, old, new):
    path = edited(old, new)
    outcome = cli("audit", path, "--against", upstream / "index.bs")
    assert outcome.status == 0 and "warning" not in outcome.out, outcome.out


def test_the_text_answers_for_inputs_and_constants(cli, upstream, wpt, edited):
    files = [wpt / f"webnn/validation_tests/{name}.https.any.js" for name in ("input", "constant")]
    before, after = (
        [case["status"] for case in cases_of(cli, *files, "--via", "steps", "--spec", path).values()]
        for path in (upstream / "index.bs", edited(*PLANTED["check dimensions is inverted"][:2]))
    )
    assert before.count("fail") <= 1 and after.count("fail") > 10


def test_values_come_from_the_recorded_graph(cli, upstream, wpt, edited):
    file = wpt / "webnn/conformance_tests/sub.https.any.js"
    swapped = edited("[=operator/inputs=] to |a| and |b|", "[=operator/inputs=] to |b| and |a|")
    for path, status in ((upstream / "index.bs", "pass"), (swapped, "fail")):
        assert {case["status"] for case in cases_of(cli, file, "--via", "text", "--spec", path).values()} == {
            status
        }


def test_with_the_patch_only_the_explained_tests_fail(cli, model, upstream, wpt, tmp_path):
    (path := tmp_path / "index.bs").write_text(
        Mending(model, "step-fixes", upstream).after.file.text, "utf-8"
    )
    folders = wpt / "webnn/validation_tests", wpt / "webnn/conformance_tests"
    validation, conformance = (cases_of(cli, folder, "--via", "text", "--spec", path) for folder in folders)
    assert sum(case["status"] == "skipped" for case in validation.values()) <= 10
    failed = {
        name for name, case in (validation | conformance).items() if case["status"] in ("fail", "error")
    }
    # site/webnn-differences.md explains each of these.
    assert {name for name in failed if not name.startswith(("readTensor()", "Detaching an ArrayBuffer"))} == {
        "Destroyed context can not read tensor.",
        "Destroyed context can not write tensor.",
        "read / read_after_destroy",
        "write / destroy",
        "read / overwrite",
        "batchNormalization options.axis=0 + gelu",
        "Throw if deviceType is not a valid enum value of type MLDeviceType when creating the context.",
        *(name for name in failed if name.startswith("[constant] Test building a constant with float16")),
    }
