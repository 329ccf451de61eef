"""Finds a Chrome, an Edge or a Chromium that has WebNN, and drives it with Playwright."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Error, Page, TimeoutError, sync_playwright

from opspec_check.backends import host
from opspec_check.backends.interface import FALLS_BACK, SECONDS_A_CASE, Crashed, Identity
from opspec_check.backends.page_scripts import page_script
from opspec_model.errors import InputError

VARIABLE = "OPSPEC_CHROMIUM"
ORIGIN = "http://127.0.0.1"
"""WebNN needs a secure context, which this is. Playwright answers every request, so no port is opened."""

_INSTALLED = (
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
    "chromium",
    "chromium-browser",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"%ProgramFiles%\Google\Chrome\Application\chrome.exe",
    r"%LocalAppData%\Google\Chrome\Application\chrome.exe",
    r"%ProgramFiles(x86)%\Microsoft\Edge\Application\msedge.exe",
)
_ADVICE = (
    f"install a current Google Chrome or Microsoft Edge, or set {VARIABLE} to the executable of one",
    "on Linux, in a clone of opspec, `source .ci/backends.sh` installs a third party's build of Chromium",
)
_SECONDS_TO_START = SECONDS_A_CASE * 3 // 4
"""The worker gives up after SECONDS_A_CASE, and cannot then say which browser hung."""
_PIECE = 2**20
"""Playwright's time grows with the square of a message's length, so a batch goes in pieces of this length."""
_UNCONFIRMED = "The device is unconfirmed: the browser did not say where it ran a graph."


class Chromium:
    """`preamble` is a script, such as a polyfill, that may use `context` before any graph is built."""

    def __init__(self, device: str, preamble: str = "") -> None:
        self._device, self._playwright = device, sync_playwright().start()
        # Chromium refuses to start its sandbox as root.
        self._is_sandboxed = not hasattr(os, "geteuid") or os.geteuid() != 0
        obstacles = []
        for executable in _executables():
            try:
                self._start(executable)
                self._page.evaluate(f"() => {{{preamble}\n}}")
                return
            except Error as error:
                obstacles.append(f"{executable}: {_cause(error)}")
        if any(obstacle.endswith(FALLS_BACK) for obstacle in obstacles):
            advice = "to run on the CPU, use the backend chromium"
            raise InputError(f"no browser runs WebNN on the {device.upper()}", None, (*obstacles, advice))
        found = "no browser that was tried runs WebNN" if obstacles else "found no Chrome, Edge or Chromium"
        raise InputError(found, None, (*obstacles, *_ADVICE))

    def _start(self, executable: str) -> None:
        """Playwright makes a fresh profile, and removes it once this process has ended."""
        try:
            self._browser: Browser = self._playwright.chromium.launch(
                executable_path=executable,
                args=["--enable-features=WebMachineLearningNeuralNetwork"],
                chromium_sandbox=self._is_sandboxed,
                timeout=1000 * _SECONDS_TO_START,
            )
        except Error as error:
            raise Error(_why_not_launched(error)) from None
        self._page: Page = self._browser.new_context().new_page()
        _visit(self._page, "<!doctype html>")
        self._page.add_script_tag(content=page_script("webnn.js") + page_script("batches.js"))
        try:
            self._is_confirmed = self._page.evaluate("(device) => start(device)", self._device)
        except Error:
            self._browser.close()
            raise

    def identity(self) -> Identity:
        device = host.processor() if self._device == "cpu" else f"the browser's {self._device.upper()}"
        driver = host.system() + ("" if self._is_sandboxed else ", as root and so with no sandbox")
        return Identity(self._browser.version, device, driver, None if self._is_confirmed else _UNCONFIRMED)

    def support_limits(self) -> Any:
        return self._evaluate("context.opSupportLimits()")

    def answer_all(self, batch: str) -> Any:
        *first, last = (batch[start : start + _PIECE] for start in range(0, len(batch), _PIECE))
        for piece in first:
            self._evaluate("(piece) => {pieces.push(piece)}", piece)
        return self._evaluate("(last) => answerAll(pieces.splice(0).join('') + last)", last)

    def verdict_of(self, page: str) -> tuple[str | None, str]:
        with _noticing_crashes(), self._page.context.new_page() as tab:
            _visit(tab, page)
            verdict = tab.locator("#verdict[data-kind]")
            return verdict.get_attribute("data-kind"), verdict.inner_text()

    def _evaluate(self, expression: str, argument: Any = None) -> Any:
        with _noticing_crashes():
            return self._page.evaluate(expression, argument)


def _visit(tab: Page, page: str) -> None:
    tab.route("**/*", lambda route: route.fulfill(body=page, content_type="text/html"))
    tab.goto(ORIGIN)


@contextmanager
def _noticing_crashes() -> Iterator[None]:
    """Playwright raises a plain Exception once its own process has died."""
    try:
        yield
    except Exception as error:
        raise Crashed(f"the browser crashed: {_cause(error)}") from None


def _executables() -> list[str]:
    if chosen := os.environ.get(VARIABLE):
        if not (found := shutil.which(chosen)):
            raise InputError(f"{VARIABLE} is '{chosen}', which is not an executable file", None, _ADVICE)
        return [found]
    paths = filter(None, (shutil.which(os.path.expandvars(name)) for name in _INSTALLED))
    return list({Path(path).resolve(): path for path in paths}.values())


def _why_not_launched(error: Error) -> str:
    """Playwright's log has what the browser printed, such as the name of a missing library."""
    if isinstance(error, TimeoutError):
        return f"it did not start in {_SECONDS_TO_START:g} s"
    if "sandboxing failed" in error.message:
        return "its sandbox cannot start on this system, and opspec does not turn it off"
    if "<launched>" not in error.message:
        return _cause(error)
    printed = re.findall(r"\[pid=\d+\]\[err\] (.+)", error.message)
    return f"it ended as it started, and printed: {printed[-1]}" if printed else "it ended as it started"


def _cause(error: Exception) -> str:
    """Playwright puts the name of its own method first, and adds a stack or a log."""
    return re.sub(r"^[\w.]+: (Error: |FallsBack: )?", "", str(error).partition("\n")[0])
