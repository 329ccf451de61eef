"""The whole site, built once inside a project that has an op, a proposal and backend records of its own."""

import json
import re
import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit

import lxml.html
import pytest

from opspec.cli import command_names, main
from opspec.project import BUNDLED
from opspec_model.definitions.snippets import snippet_of

PROJECT = Path(__file__).parent / "data" / "format-1"
PROPOSALS = ("accumulation-precision", "stable-decompositions", "snippet-fixes", "step-fixes", "cube")
# The pages of ops and backends share a layout, so the browser opens those with the most in them.
SAMPLES = ("gelu", "lstm", "layerNormalization", "cube", "litert-gpu", "core-ml", "sample-measured")
CHECKS = Path(__file__).with_name("site_checks.js").read_text(encoding="utf-8").strip()


@pytest.fixture(scope="module")
def out(needs, tmp_path_factory):
    needs("sphinx", "myst_parser", "furo", "matplotlib")
    root = shutil.copytree(PROJECT, tmp_path_factory.mktemp("site") / "my projéct")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        assert main(["site"]) == 0
    return root / "build" / "site"


@pytest.fixture(scope="module")
def pages(out):
    return {
        path.relative_to(out).as_posix(): lxml.html.fromstring(path.read_text(encoding="utf-8"))
        for path in sorted(out.rglob("*.html"))
    }


def text_of(page):
    return " ".join(page.find(".//article").text_content().split())


def rows_of(table):
    return [[" ".join(cell.text_content().split()) for cell in row] for row in table.iter("tr")]


def test_every_link_anchor_and_image_resolves_and_every_page_is_linked(out, pages):
    ids = {name: set(page.xpath("//@id")) for name, page in pages.items()}
    broken, linked = [], {"genindex.html", "search.html"}
    for name, page in pages.items():
        for address in set(page.xpath("//@href | //@src")):
            url = urlsplit(address)
            if url.scheme or url.netloc:
                continue
            path = ((out / name).parent / unquote(url.path)).resolve() if url.path else out / name
            target = path.relative_to(out).as_posix()
            linked |= {target} - {name}
            if not path.is_file() or (url.fragment and unquote(url.fragment) not in ids[target]):
                broken.append((name, address))
    assert broken == []
    assert pages.keys() - linked == set()


def test_no_page_loads_from_the_network_or_names_this_machine(out, pages):
    for name, page in pages.items():
        resources = page.xpath("//@src | //link/@href")
        assert [address for address in resources if urlsplit(address).netloc] == [], name
        text = page.text_content()
        assert str(BUNDLED) not in text and str(out.parent.parent) not in text, name


def test_each_written_page_is_in_the_site(pages):
    """Sphinx writes its own search.html over a page of that name, and says nothing."""
    for path in (BUNDLED / "site").glob("*.md"):
        title = path.read_text(encoding="utf-8").partition("\n")[0].removeprefix("# ").replace("`", "")
        assert text_of(pages[f"{path.stem}.html"]).startswith(title + "¶"), path.name


def test_each_op_has_a_page_with_the_tested_snippet(pages, model):
    for name, op in (model.ops | model.emulations).items():
        page = pages[f"ops/{name}.html"]
        assert {"signature", "limits", "tolerance", "results"} <= set(page.xpath("//section/@id")), name
        printed = [block.text_content().strip() for block in page.cssselect("#decomposition pre")]
        assert printed == ([snippet_of(model, op).text] if op.definition.decomposition else []), name
    assert {f"ops/{name}.html" for name in model.ops} <= set(
        pages["ops.html"].xpath("//p[@class='names']/a/@href")
    )
    assert "sigmoid" in pages["ops/relu.html"].xpath("//section[@id='related-ops']/p/a//text()")
    plotted = {name for name in model.ops if pages[f"ops/{name}.html"].cssselect("img.plot")}
    assert {"abs", "exp", "relu", "gelu", "tanh"} <= plotted and "matmul" not in plotted


def test_the_proposals_are_built_with_their_decision_records(pages):
    for name in PROPOSALS:
        assert f"spec/{name}/about.html" in pages["index.html"].xpath("//article//@href")
        assert {"index.html", "decision.html"} <= set(
            pages[f"spec/{name}/about.html"].xpath("//article//@href")
        )
    links = pages["spec/cube/decision.html"].xpath("//article//p//@href")
    assert links == ["index.html", "index.html", "evidence/range.json"]
    links = pages["spec/accumulation-precision/decision.html"].xpath("//p[@class='source']/a/@href")
    assert links == ["index.html", "explainer.html"]


def test_edits_are_coloured_and_stand_in_the_specifications_order(pages):
    for name in ("step-fixes", "snippet-fixes"):
        page = pages[f"spec/{name}/index.html"]
        links = page.xpath("//p[span[starts-with(@id, 'fix-')]]/a[contains(@href, '#L')][1]/text()")
        assert len(links) > 15 and links == sorted(links, key=int)
        signs = {(line.tag, line.text[0]) for line in page.cssselect("pre.diff > *")}
        assert signs == {("ins", "+"), ("del", "-")}


def test_the_steps_the_failed_cases_and_the_terms_are_a_link_away(pages):
    assert "../spec/operators/index.html#dom-mlgraphbuilder-conv2d" in pages["ops/conv2d.html"].xpath(
        "//@href"
    )
    [link] = pages["backends/openvino.html"].xpath("//article//@href[contains(., 'runtimes/')]")
    failures = text_of(pages[link.removeprefix("../")])
    assert "relu int32 4D tensor" in failures and "quantizeLinear" in failures
    assert {"ulp", "caveat"} <= set(pages["glossary.html"].xpath("//section/@id"))
    assert "../backends.html" in pages["probe/index.html"].xpath("//@href")


def test_no_markup_is_left_in_the_findings_or_the_proposals(pages):
    for name in ("findings.html", "tables.html", *(f"spec/{name}/index.html" for name in PROPOSALS[:4])):
        prose = "".join(
            pages[name].xpath("(//article | //main)//text()[not(ancestor::pre or ancestor::code)]")
        )
        assert re.findall(r"\*\*|\|\w+\||\[=|\{\{|Mozilla/", prose) == [], name


def test_the_projects_own_text_stays_text_and_its_prose_is_markup(pages):
    assert pages["ops.html"].cssselect("#this-project a[href='ops/cube.html']")
    cube = pages["ops/cube.html"]
    assert "<b>not bold</b> {ref}no role [no link](x.md) **plain** --flag" in text_of(cube)
    assert "no role" in [code.text_content() for code in cube.cssselect("article code")]
    assert "third" in cube.xpath("//article//em/text()")
    assert cube.cssselect("#caveats") and cube.cssselect("img.plot")
    assert "A cube for <WebNN>" in text_of(pages["index.html"]) and "*cube*" in text_of(pages["index.html"])
    record = text_of(pages["backends/sample-measured.html"])
    for text in ("<i>Sample</i> | **run**", "```{include}", "<script>", "![image](", "# {doc}`nowhere`"):
        assert text in record


def test_every_cell_of_the_backend_table_names_its_evidence(pages):
    rows = pages["backend-table.html"].cssselect("table.backends tbody tr")
    assert len(rows) == len(list((BUNDLED / "opdefs" / "backends").rglob("*.yaml"))) + 2
    marks = {
        row.find(".//a").text_content(): row.xpath("td//*[contains(@class, 'badge')]/text()") for row in rows
    }
    assert marks["Core ML"] == ["documented"] * 4 and marks["LiteRT, GPU"] == ["measured"] * 4
    assert all(len(found) == 4 for found in marks.values())


def test_the_matrix_and_the_findings_agree_with_the_stored_totals(pages):
    def stored(name):
        return json.loads(next((BUNDLED / "spec").glob(f"*/evidence/{name}.json")).read_bytes())

    head, *rows = rows_of(pages["discrimination.html"].cssselect("table.matrix")[0])
    for mode in stored("discrimination")["modes"]:
        failed = [row[1] == "WPT's cases" for row in rows if row[head.index(mode["mode"])] == "✕"]
        assert (failed.count(False), failed.count(True)) == (mode["failedCases"], len(mode["wptOps"]))
    page = pages["findings.html"]
    in_steps = sum(len(op["findings"]) for key in ("ops", "others") for op in stored("step-audit")[key])
    in_snippets = stored("audit")["summary"]["findings"]
    assert [row[3] for row in rows_of(page.find(".//table"))] == ["Findings", str(in_steps), str(in_snippets)]
    findings = page.cssselect("#in-the-specification tbody tr")
    assert len(findings) == in_steps + in_snippets
    assert all(row.cssselect("a[href*='/index.bs#L']") for row in findings)


def test_an_ops_page_tells_the_specifications_faults_from_its_own_text(pages):
    links = pages["ops/split.html"].xpath("//div[contains(@class, 'admonition')]//@href")
    assert {"../findings.html#split", "../spec/step-fixes/about.html", "../spec/snippet-fixes/about.html"} < {
        *links
    }
    assert not pages["ops/relu.html"].cssselect(".admonition")
    assert "This is opspec's snippet, not the specification's." in text_of(pages["ops/relu.html"])


def test_no_backtick_is_left_in_prose(pages):
    """But for the project's own pages, whose text has some on purpose."""
    left = {
        name: found
        for name, page in pages.items()
        if "cube" not in name and "sample" not in name
        if (found := page.xpath("//article//text()[contains(., '`')][not(ancestor::pre or ancestor::code)]"))
    }
    assert left == {}


def test_the_references_are_filled_in(pages):
    assert {f"opspec-{name}" for name in command_names()} <= set(
        pages["commands.html"].xpath("//section/@id")
    )
    assert "--via {kernel,decomposition,steps,text}" in text_of(pages["commands.html"])
    python = text_of(pages["python.html"])
    assert "Compute one WebNN operation" in python and "order='sequential'" in python


def test_in_a_browser_nothing_fails_or_overflows(browser, out, pages):
    context = browser.new_context(offline=True)
    tab, faults = context.new_page(), []
    tab.on("console", lambda message: message.type == "error" and faults.append((tab.url, message.text)))
    tab.on("pageerror", lambda error: faults.append((tab.url, str(error))))
    tab.on("requestfailed", lambda request: faults.append((tab.url, request.url)))
    widths = [360, 1360]
    for name in pages:
        if name.startswith(("ops/", "backends/")) and Path(name).stem not in SAMPLES:
            continue
        tab.goto((out / name).as_uri())
        # Starting at the width that it has saves a layout.
        widths.reverse()
        for width in widths:
            tab.set_viewport_size({"width": width, "height": 600})
            if tab.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth"):
                faults.append((name, f"overflows at {width}"))
            faults += [(name, width, fault) for fault in tab.evaluate(f"{CHECKS}.crowdedCells()")]
            faults += [(name, fault) for fault in tab.evaluate(f"{CHECKS}.clippedTables()")]
        faults += tab.evaluate("[...document.images].filter((i) => !i.naturalWidth).map((i) => i.src)")
    assert faults == []

    tab.goto((out / "ops" / "gelu.html").as_uri())
    for scheme in ("light", "dark"):
        tab.emulate_media(color_scheme=scheme)
        assert tab.locator("img.plot:visible").get_attribute("src").endswith(f"gelu-{scheme}.svg")
    context.close()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_has_the_contrast_of_wcag_aa(browser, out, scheme):
    tab = browser.new_page(color_scheme=scheme, viewport={"width": 1360, "height": 600})
    for name, contents in (("ops/gemm", ".toc-title"), ("spec/accumulation-precision/index", "#contents")):
        tab.goto((out / f"{name}.html").as_uri())
        assert tab.locator(contents).is_visible()
        assert tab.evaluate(f"{CHECKS}.faintText()") == [], name
    tab.close()


def test_search_finds_the_proposals_and_a_hit_opens_without_an_error(browser, out):
    """The pages come from a route, since a page that is a file may not fetch the excerpts."""
    context = browser.new_context(offline=True, viewport={"width": 1360, "height": 600})
    context.route("**/*", lambda route: route.fulfill(path=out / urlsplit(route.request.url).path[1:]))
    tab, errors = context.new_page(), []
    tab.on("pageerror", lambda error: errors.append(str(error)))
    tab.goto("http://site.test/search.html?q=finite+cube")
    hit = tab.locator("ul.search li", has=tab.locator("a[href='spec/cube/index.html']"))
    assert "finite cube" in hit.locator(".context").inner_text().lower()

    # What the search page leaves for the hit that is opened. An icon of the theme has the title "Expand".
    tab.evaluate("localStorage.setItem('sphinx_highlight_terms', 'exp')")
    tab.goto("http://site.test/ops/exp.html")
    tab.locator("h1 .highlighted").wait_for()
    assert errors == []
    context.close()
