"""Runs WPT's files as WPT does, under its own testharness.js, in the browser that `chromium.py` finds."""

import html
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from playwright.sync_api import Route

from opspec_check.backends.chromium import ORIGIN, Chromium
from opspec_model.files.text import read_text

_COLLECT = """
setup({output: false, explicit_timeout: true});
window.finished = new Promise((resolve) => add_completion_callback((tests) =>
  resolve(JSON.stringify(tests.map(({name, status, message}) =>
    [name, {0: 'passed', 4: 'skipped'}[status] ?? 'failed', message])))));
"""


class Testharness(Chromium):
    def run_file(self, wpt: Path, path: Path, in_new_tab: bool = True) -> str:
        """Return JSON: each test's name, status and message. `path` is an .any.js file under `wpt`."""
        sources = [*re.findall(r"^// META: script=(.*)", read_text(path), re.M), path.name]
        tags = "".join(f'<script src="{html.escape(source)}"></script>' for source in sources)
        page = f'<!doctype html><script src="/resources/testharness.js"></script><script>{_COLLECT}</script>'

        def serve(route: Route) -> None:
            file = (wpt / unquote(urlsplit(route.request.url).path)[1:]).resolve()
            if route.request.is_navigation_request():
                route.fulfill(body=page + tags, content_type="text/html; charset=utf-8")
            elif file.is_relative_to(wpt.resolve()) and file.is_file():
                route.fulfill(path=file)
            else:
                route.fulfill(status=404)

        if in_new_tab:
            old, self._page = self._page, self._page.context.new_page()
            old.close()
        self._page.unroute_all()
        self._page.route("**/*", serve)
        self._page.goto(f"{ORIGIN}/{path.relative_to(wpt).as_posix()}.html?{self._device}", timeout=0)
        return str(self._evaluate("finished"))
