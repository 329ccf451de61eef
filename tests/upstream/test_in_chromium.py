"""WPT's cases in the pinned Chromium: our runner against WPT's harness, the snippets, and graphs."""

import json
import re

from opspec.commands import audit
from opspec.project import BUNDLED
from opspec_check.backends.worker import Worker
from opspec_check.cases.verdicts import VIAS
from opspec_check.check.on_backend import check_on_backend
from opspec_check.formats.case_files import load_cases
from opspec_check.real_runtimes.browser_runner import BrowserRunner
from opspec_evidence.experiments import fixes_in_chromium, polyfill

# Between them, these have wrong values, refusals, float16, lists of operands and several outputs.
FILES = ("pooling", "conv_transpose2d", "slice", "scatterElements", "concat", "split", "lstm", "clamp")


def stored(proposal, name):
    return json.loads((BUNDLED / "spec" / proposal / "evidence" / f"{name}.json").read_text("utf-8"))


def test_a_case_passes_just_where_it_does_under_wpts_own_harness(webnn_browser, model, wpt):
    files = [wpt / "webnn/conformance_tests" / f"{name}.https.any.js" for name in FILES]
    with Worker("opspec_check.backends.testharness.Testharness", settings=("cpu",)) as worker:
        tests = [test for file in files for test in json.loads(worker.call("run_file", wpt, file))]
    theirs = {name: status == "passed" for name, status, _ in tests}
    cases = load_cases(files, model).cases
    results = BrowserRunner(model, webnn_browser).run_all([(it, ("kernel",)) for it in cases])
    statuses = {case.name: result.verdicts[0].status for case, result in zip(cases, results, strict=True)}
    ours = {name: status == "passed" for name, status in statuses.items() if status != "skipped"}
    assert ours == {name: theirs[name] for name in ours}
    assert len(ours) > 0.8 * len(theirs) and 5 < list(ours.values()).count(False) < 50


def test_each_snippet_passes_or_the_fault_is_listed_as_the_browsers(webnn_browser, model, wpt):
    loaded = load_cases([wpt / "webnn/conformance_tests"], model).cases
    jobs = [(case, VIAS[1:]) for case in loaded if model.decomposed(case.ops)]
    found = check_on_backend(BrowserRunner(model, webnn_browser), [], jobs)
    assert [it.message for it in found.diagnostics] == []
    statuses = {verdict.status for case, verdict in found.verdicts if case.ops == ("where",)}
    assert statuses == {"passed"}


def test_the_mended_functions_fail_only_as_their_page_says(webnn_browser, model, upstream, wpt):
    found = fixes_in_chromium.run(model, upstream, wpt / "webnn/conformance_tests")
    published = stored("snippet-fixes", "fixes-in-chromium")
    assert found["unrequiredTypes"] == [] and found["passed"] > 400
    assert set(found["failed"]) <= set(published["failed"])
    assert [name.split()[0] for name in published["failed"]] == [
        *["layerNormalization"] * 2,
        *["reduceLogSumExp"] * 2,
    ]
    assert all("opSupportLimits" in reason for reason in found["whySkipped"] + published["whySkipped"])


def test_the_stored_results_of_the_polyfill_are_current(webnn_browser, model):
    found, published = polyfill.run(model), stored("accumulation-precision", "polyfill")
    assert all(found[key] == published[key] for key in ("withPolyfill", "withoutPolyfill"))
    assert all(counts["passed"] == counts["cases"] > 0 for counts in found["withPolyfill"].values())
    assert found["withoutPolyfill"]["asksForInt32"]["passed"] == 0


def test_the_audit_finds_the_lost_transpose_and_its_page_shows_it(
    webnn_browser, cli, upstream, tmp_path, monkeypatch
):
    monkeypatch.setattr(audit, "USUAL_GRAPHS", 1200)
    spec, out = upstream / "index.bs", tmp_path / "reports"
    outcome = cli("audit", spec, "--against", spec, "--backend", "chromium", "--out", out, "--json")
    listed = json.loads(outcome.out)["disagreements"]
    found, calls = ([it for it in listed if (it["kind"] == "call") == is_call] for is_call in (False, True))
    published = stored("step-fixes", "calls-in-chromium")["disagreements"]
    assert [it["call"] for it in calls] == [it["call"] for it in published]
    pages = [it["confirmed"] for it in calls if it["confirmed"] is not None]
    assert pages and all(pages)
    assert outcome.status == 0 and all(it["confirmed"] for it in found)
    [lost] = [it for it in found if it["ops"] == ["transpose", "reshape"]]
    assert "transpose(" in spec.read_text("utf-8").splitlines()[lost["line"] - 1]
    assert len(lost["case"]["graph"]["operators"]) == 3

    # The page is no constant: with the constant as an input, the browser is right.
    [path] = out.glob("*-transpose-reshape.html")
    page, data = (
        path.read_text("utf-8"),
        re.search(r"builder\.constant\((\{.*?\}), (.*)\);", path.read_text("utf-8")),
    )
    fed = page.replace(data[0], f"builder.input('x', {data[1]});")
    fed = fed.replace("const inputs = {", f"const inputs = {{x: {{descriptor: {data[1]}, data: {data[2]}}},")
    assert [webnn_browser.verdict_of(it)[0] for it in (page, fed)] == ["value", "agrees"]
    assert "158." in path.with_suffix(".md").read_text("utf-8")

    assert cli("run", out / "cases.json").status == 0
    rerun = json.loads(cli("run", out / "cases.json", "--backend", "chromium", "--json").out)["cases"]
    # A call and a graph that meet the same exception share a report.
    assert len(found) < len(rerun) == len(list(out.glob("*.html"))) <= len(found) + len(pages)
    assert "pass" not in {case["status"] for case in rerun}
