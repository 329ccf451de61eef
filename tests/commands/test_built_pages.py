"""The accumulation proposal, and the operator chapter, as the real Bikeshed builds them."""

import json
import re

import lxml.html
import pytest
import quickjs

from opspec.building import build_proposals
from opspec.project import Project
from opspec_check.analysis.gaps import largest_gap
from opspec_check.analysis.tolerances import tolerance_of
from opspec_check.runtime.builder import Builder, as_list
from opspec_check.runtime.sandbox import Script
from opspec_check.step_trials.comparison import compare_steps
from opspec_gen.drift import find_drift
from opspec_model.definitions.snippets import Source, snippet_of
from opspec_model.definitions.yaml_cases import own_cases
from opspec_model.errors import Location
from opspec_model.sources.bikeshed.spec import Spec

ACCUMULATION = "accumulation-precision"
CHAPTER = "operators"
SUMS = """\
# Sums # {#sums}

<<< section("gru", "reduceMean") >>>
"""


@pytest.fixture(scope="module")
def today(model):
    return model.with_proposals([])


@pytest.fixture(scope="module")
def out(tmp_path_factory, today):
    root = tmp_path_factory.mktemp("project")
    folder = root / "spec" / "sums"
    folder.mkdir(parents=True)
    (folder / "proposal.yaml").write_text(
        f"format: 1\ntitle: Sums\nsummary: Sums.\nbuildsOn: [{ACCUMULATION}]\n"
    )
    (folder / "index.bs").write_text(SUMS)
    built = build_proposals(Project(root), [ACCUMULATION, "sums"], root / "build", today)
    assert (built.ok, built.diagnostics) == (True, [])
    return root / "build"


@pytest.fixture(scope="module")
def proposed(model):
    return model.with_proposals([ACCUMULATION])


def page_of(out, name):
    return lxml.html.fromstring((out / name / "index.html").read_text(encoding="utf-8"))


def printed_snippets(page):
    texts = [block.text_content().strip() for block in page.cssselect(".decomposition pre")]
    return {re.match(r"function (\w+)", text)[1]: text for text in texts}


def run_own_cases(model, op, text):
    script = Script(Source.written_at(text, Location(op.node.path, 1)), strict=True)
    cases = [case for case in own_cases(op) if case.graph.needs_values]
    assert cases
    for case in cases:
        builder, expected = Builder(model), case.graph.expected
        call = builder.bind_written(case.graph.call)
        results = as_list(builder.decompose(call, script))
        outputs = dict(zip(expected, (result.data for result in results), strict=True))
        tolerance = case.tolerance or tolerance_of([call], results[0].data_type)
        assert largest_gap(outputs, expected, tolerance).passes, (op.name, case.name)


def test_each_snippet_taken_back_out_of_the_html_is_the_tested_text_and_runs(out, today, proposed):
    every = printed_snippets(page_of(out, CHAPTER))
    assert every.keys() == set(today.decomposed([*today.ops, *today.emulations]))
    for model, snippets in ((today, every), (proposed, printed_snippets(page_of(out, ACCUMULATION)))):
        for name, text in snippets.items():
            assert text == snippet_of(model, model.op(name)).text
            run_own_cases(model, model.op(name), text)


def test_each_example_taken_back_out_of_the_html_gives_what_its_comment_says(out, today):
    scripts = [block.text_content() for block in page_of(out, CHAPTER).cssselect(".example pre")]
    assert len(scripts) == sum(case.example for op in today.ops.values() for case in op.definition.cases) > 0
    for text in scripts:
        results = "outputs" if "const outputs" in text else "[output]"
        function = f"function example(builder) {{\n{text}\nreturn {results};\n}}"
        script = Script(Source.generated(function, Location(out)), strict=True)
        comments = re.findall(r"has the shape (.*):((?:\n *//  .*)+)", text)
        said = [(json.loads(shape), json.loads(rows.replace("//", ""))) for shape, rows in comments]
        outputs = script.run("example", Builder(today), [], sequence=True)
        assert [(list(output.shape), output.data.tolist()) for output in outputs] == said


def test_the_file_of_decompositions_is_valid_as_a_whole(out, proposed):
    text = (out / "decompositions.js").read_text(encoding="utf-8")
    # A module, unlike a script, may declare a function only once.
    quickjs.Context().module(text)
    for name in ("gru", "layerNormalization", "squeeze"):
        run_own_cases(proposed, proposed.op(name), text)


def test_the_printed_idl_and_limits_read_back_as_the_definitions(out, today, proposed):
    assert find_drift(today, out / CHAPTER / "index.bs").differences == []
    assert find_drift(proposed, out / "webnn.idl").differences == []


def test_the_steps_that_families_share_are_the_definitions(out, today):
    """`check` runs each op's own steps. These call a shared algorithm in each way that the chapter has."""
    names = ["argMin", "sub", "logicalOr", "logicalNot", "isNaN", "identity", "neg", "maxPool2d", "reduceL2"]
    reports = compare_steps(today, Spec.read(out / CHAPTER / "index.bs"), names)
    assert {report.name for report in reports if report.passed} == set(names)


def test_the_chapter_has_no_proposal_and_no_dead_link_and_families_share_sections(out):
    page = page_of(out, CHAPTER)
    assert not re.search("accumulator|conv3d", page.text_content())
    assert not re.search(r"\*\*|\{\{|\[=|`", "".join(page.xpath("//main//text()[not(ancestor::pre)]")))
    links = {href[1:] for href in page.xpath("//a/@href") if href.startswith("#")}
    assert links <= set(page.xpath("//@id"))
    for method, heading in {"sign": "unary", "isNaN": "logical", "argMin": "argminmax", "gru": "gru"}.items():
        before = page.xpath(f"//dfn[@id='dom-mlgraphbuilder-{method.lower()}']/preceding::h3[1]/@id")
        assert before == [f"api-mlgraphbuilder-{heading}"]


def test_support_limits_list_accumulator_types_by_input_type(out):
    limits = json.loads((out / "op-support-limits.json").read_text())
    assert limits["matmul"]["accumulatorTypes"]["float16"] == ["float16", "float32"]
    assert limits["matmul"]["a"] == {"dataTypes": ["float32", "float16"], "rankRange": {"min": 2, "max": 5}}
    assert "accumulatorTypes" not in limits["reduceMax"] and len(limits) == 95


def test_links_into_the_proposal_that_a_page_builds_on_lead_somewhere(out):
    ids = set(page_of(out, ACCUMULATION).xpath("//@id"))
    links = [href for href in page_of(out, "sums").xpath("//a/@href") if href.startswith("../")]
    assert links
    assert {href.partition("#")[2] for href in links if "#" in href} <= ids


def test_the_page_claims_no_standing_and_fits_a_phone_with_no_network(out, browser):
    head = page_of(out, ACCUMULATION).cssselect(".head")[0].text_content()
    assert "no official standing" in head and not re.search(r"W3C|Editor|\b20\d\d\b", head)
    page = browser.new_page(viewport={"width": 360, "height": 800})
    problems, address = [], (out / ACCUMULATION / "index.html").as_uri()
    page.on("request", lambda request: request.url == address or problems.append(request.url))
    page.on("pageerror", problems.append)
    page.goto(address)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert problems == []

    # No table of text or of limits has a cell that must be swiped into view.
    page.evaluate("document.querySelectorAll('details').forEach((fold) => fold.open = true)")
    cells = page.locator("table:is(.stacks, [id^=tensor-limits]) td")
    edges = cells.evaluate_all("cells => cells.map((cell) => cell.getBoundingClientRect().right)")
    assert len(edges) > 100 and max(edges) <= 360

    page.click("#toc-toggle")
    page.click("#toc a[href='#goals'] .content")
    assert "toc-sidebar" not in page.get_attribute("body", "class")
    assert 0 <= page.locator("#goals").bounding_box()["y"] + 1 < 200
    page.close()


def test_the_page_leads_to_its_rendered_decision_record_and_back(out):
    links = page_of(out, ACCUMULATION).xpath("//a/@href")
    assert links.count("decision.html") == 2 and "decision.md" not in links
    text = (out / ACCUMULATION / "decision.html").read_text(encoding="utf-8")
    record = lxml.html.fromstring(text)
    assert record.cssselect("table td") and record.xpath("//nav/a/@href") == ["index.html", "explainer.html"]
    assert "splice" not in text and "**" not in text
    assert "decision.html" not in page_of(out, "sums").xpath("//a/@href")


def test_a_dictionary_that_gains_a_parent_shows_that_outside_any_fold(out):
    added = page_of(out, ACCUMULATION).xpath("//pre[not(ancestor::details)]/ins/text()")
    for op in ("Conv2d", "Gemm", "Gru", "Lstm"):
        assert f"+ dictionary ML{op}Options : MLSummingOptions {{" in added


def test_the_appendix_of_platforms_that_were_not_run_has_no_measured_one(out):
    [table] = page_of(out, ACCUMULATION).xpath("//*[@id='platforms']/following::table[1]")
    assert "none was run" in table.cssselect("caption")[0].text_content()
    assert {cell.text_content().strip() for cell in table.xpath(".//tbody/tr/td[2]")} == {"documented"}
    [table] = page_of(out, ACCUMULATION).xpath("//*[@id='backends']/following::table[1]")
    assert {cell.text_content().strip() for cell in table.xpath(".//tbody/tr/td[2]")} == {"measured"}
