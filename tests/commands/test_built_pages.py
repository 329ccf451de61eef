"""The accumulation proposal, and one that prints every op, as the real Bikeshed builds them."""

import json
import re

import lxml.html
import pytest
import quickjs

from opspec.jobs import build_proposals
from opspec.project import Project
from opspec_check.runtime.builder import Builder, as_list
from opspec_check.runtime.sandbox import Script
from opspec_check.verify.gaps import largest_gap
from opspec_check.verify.tolerances import tolerance_of
from opspec_gen.drift import find_drift
from opspec_model.errors import Location
from opspec_model.snippets import Source, snippet_of
from opspec_model.yaml_cases import own_cases

ACCUMULATION = "accumulation-precision"
EVERY_OP = """\
<pre class=metadata>
Boilerplate: index no, idl-index no
Use Dfn Panels: no
</pre>

# Operations # {#operations}

<<< section(ops.all) >>>

<<< snippet(ops.decomposed | reject("in", ops.all)) >>>

<<< tolerance_table(ops.all) >>>
"""


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    root = tmp_path_factory.mktemp("project")
    folder = root / "spec" / "every-op"
    folder.mkdir(parents=True)
    (folder / "proposal.yaml").write_text(
        f"format: 1\ntitle: All\nsummary: All.\nbuildsOn: [{ACCUMULATION}]\n"
    )
    (folder / "index.bs").write_text(EVERY_OP)
    built = build_proposals(Project(root), [ACCUMULATION, "every-op"], root / "build")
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


def test_each_snippet_taken_back_out_of_the_html_is_the_tested_text_and_runs(out, proposed):
    every = printed_snippets(page_of(out, "every-op"))
    ops = proposed.ops | proposed.emulations
    assert every.keys() == {name for name, op in ops.items() if op.definition.decomposition}
    assert printed_snippets(page_of(out, ACCUMULATION)).items() <= every.items()
    for name, text in every.items():
        assert text == snippet_of(proposed, ops[name]).text
        run_own_cases(proposed, ops[name], text)


def test_the_file_of_decompositions_is_valid_as_a_whole(out, proposed):
    text = (out / "decompositions.js").read_text(encoding="utf-8")
    # A module, unlike a script, may declare a function only once.
    quickjs.Context().module(text)
    for name in ("gru", "layerNormalization", "squeeze"):
        run_own_cases(proposed, proposed.op(name), text)


def test_the_printed_idl_and_limits_read_back_as_the_definitions(out, proposed):
    differences = find_drift(proposed, out / "every-op" / "index.bs").differences
    assert [d.subject for d in differences] == [
        "MLAccumulatorLimits",
        "MLOperandDataType",
        "MLOperatorOptions",
    ]
    assert find_drift(proposed, out / "webnn.idl").differences == []


def test_support_limits_list_accumulator_types_by_input_type(out):
    limits = json.loads((out / "op-support-limits.json").read_text())
    assert limits["matmul"]["accumulatorTypes"]["float16"] == ["float16", "float32"]
    assert limits["matmul"]["a"] == {"dataTypes": ["float32", "float16"], "rankRange": {"min": 2, "max": 5}}
    assert "accumulatorTypes" not in limits["reduceMax"] and len(limits) == 95


def test_links_into_the_proposal_that_a_page_builds_on_lead_somewhere(out):
    ids = set(page_of(out, ACCUMULATION).xpath("//@id"))
    links = [href for href in page_of(out, "every-op").xpath("//a/@href") if href.startswith("../")]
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
    page.close()
