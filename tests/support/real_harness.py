"""Runs written files under WPT's own harness: on a stand-in for WebNN, or on the pinned Chromium's."""

import json
import re
import shutil
from urllib.parse import urlsplit

from stand_in_browser import SCRIPT

from opspec_check.backends.worker import Worker
from opspec_gen.patch.selection import CONFORMANCE, VALIDATION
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


def results_in_chromium(files, wpt, scratch):
    """Each test's status, by its name."""
    for folder in ("resources", "webnn/resources"):
        (scratch / folder).mkdir(parents=True, exist_ok=True)
        for file in (wpt / folder).glob("*.js*"):
            shutil.copyfile(file, scratch / folder / file.name)
    results = {}
    with Worker("opspec_check.backends.testharness.Testharness", settings=("cpu",)) as worker:
        for file in files:
            folder = scratch / "webnn" / FOLDERS[file.parent.name]
            folder.mkdir(exist_ok=True)
            tests = json.loads(worker.call("run_file", scratch, folder / shutil.copy(file, folder)))
            results |= {name: status for name, status, _ in tests}
    return results
