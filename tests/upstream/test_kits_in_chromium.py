"""A kit's WPT files, under WPT's own harness on stand-ins with and without the feature, and in Chromium."""

import re
from urllib.parse import urlsplit

import pytest
from real_harness import results_in_chromium
from stand_in_browser import SCRIPT, StandInBrowser

from opspec.project import BUNDLED
from opspec_check.numerics.accumulator import Accumulator
from opspec_check.numerics.profile import Profile
from opspec_gen.patch.selection import CONFORMANCE, VALIDATION
from opspec_model import load_model
from opspec_model.definitions.support import support_limits

FOLDERS = {CONFORMANCE: "conformance_tests", VALIDATION: "validation_tests"}
INSTALL = """
Object.defineProperty(navigator, 'ml', {value: installWebNN((body) => {
  const request = new XMLHttpRequest();
  request.open('POST', '/host', false);
  request.send(body);
  return request.responseText;
})});
setup({output: false, explicit_timeout: true});
window.finished = new Promise((resolve) => add_completion_callback((tests, harness) => resolve({
  harness: harness.message ?? harness.status,
  tests: tests.map(({name, status, message}) => [name, status === 0, message]),
})));
"""
# The harness's own tests, which say nothing of a proposal.
OWN_TESTS = re.compile(r"Untitled|.*ml property is defined|test WebNN API|$")


def run_file(browser, wpt, path, stand_in):
    """Each test's name, whether it passed, and its message. Every request is answered here."""
    source, folder = path.read_text(encoding="utf-8"), f"/webnn/{FOLDERS[path.parent.name]}/"
    scripts = "".join(f'<script src="{it}"></script>' for it in re.findall(r"// META: script=(.*)", source))
    own = {
        f"{folder}page.html": '<!doctype html><meta charset=utf-8><script src="/resources/testharness.js">'
        f'</script><script src="/install.js"></script>{scripts}<script src="test.js"></script>',
        f"{folder}test.js": source,
        "/install.js": SCRIPT + INSTALL,
    }

    def answer(route):
        name = urlsplit(route.request.url).path
        if name == "/host":
            route.fulfill(body=stand_in(route.request.post_data))
        elif name.endswith("/minimum_datatype_set.json"):
            route.fulfill(json=support_limits(stand_in.model))
        elif name in own:
            route.fulfill(body=own[name], content_type="text/" + ("html" if "html" in name else "javascript"))
        else:
            route.fulfill(path=wpt / name[1:]) if (wpt / name[1:]).is_file() else route.abort()

    with browser.new_page() as page:
        page.route("**/*", answer)
        page.goto(f"http://localhost{folder}page.html?cpu", timeout=0)
        outcome = page.evaluate("finished")
    assert outcome["harness"] == 0, (path.name, outcome)
    return [test for test in outcome["tests"] if not OWN_TESTS.match(test[0])]


@pytest.mark.parametrize(
    "name", ["top-k", "attention", "bfloat16", "accumulation-precision", "stable-decompositions"]
)
def test_each_test_passes_with_the_feature_and_fails_without(
    name, kit_of, browser, wpt, webnn_browser, tmp_path
):
    root, kit = kit_of(name)
    folders = [list(dict.fromkeys([BUNDLED / it, root / it])) for it in ("opdefs", "spec")]
    model = load_model(*([it for it in listed if it.is_dir()] for listed in folders))
    profile = Profile(Accumulator("float16") if name == "accumulation-precision" else None)
    files = sorted(kit.glob("wpt*/*.any.js"))
    assert files
    for path in files:
        results = run_file(browser, wpt, path, StandInBrowser(model.with_proposals([name]), profile))
        assert results and [test for test in results if not test[1]] == [], path.name
        # That proposal changes snippets, which no browser runs, so there is no browser without it.
        if name != "stable-decompositions":
            results = run_file(browser, wpt, path, StandInBrowser(model.with_proposals([]), profile))
            assert results and [test for test in results if test[1]] == [], path.name

    real = results_in_chromium(files, wpt, tmp_path / "wpt")
    passed = [test for test, status in real.items() if status == "passed" and not OWN_TESTS.match(test)]
    if name == "stable-decompositions":
        # Chromium's own ops overflow as the old snippets do.
        assert passed and any("reduceLogSumExp" in test for test in real if real[test] == "failed")
    else:
        assert passed == []


@pytest.fixture
def kit_of(cli, spec_copy, wpt, tmp_path, monkeypatch):
    def propose(name):
        root = BUNDLED / "examples" / name if (BUNDLED / "examples" / name).is_dir() else BUNDLED
        monkeypatch.chdir(root)
        outcome = cli("propose", name, "--upstream", spec_copy(), "--wpt", wpt, "--out", tmp_path / "kit")
        assert outcome.status == 0, outcome.err
        return root, tmp_path / "kit"

    return propose
