"""Runs WPT's tests that are scripts and not graphs. Reading such a file is running it."""

from pathlib import Path

from opspec_check.formats.loaded import LoadedCases
from opspec_check.formats.wpt.scripts import meta_values, support_scripts
from opspec_check.formats.wpt.stand_in import StandInPage
from opspec_check.formats.wpt.text_page import TextPage
from opspec_check.runtime.runnable_text import RunnableText
from opspec_gen.patch.validation import SIGNATURE
from opspec_model import Model
from opspec_model.errors import Diagnostic, Location

_DEVICES = ("cpu", "gpu", "npu")


def is_script(text: str) -> bool:
    return "promise_test" in text and "webnn_conformance_test" not in text


def is_validation_file(path: Path, text: str) -> bool:
    if "webnn_conformance_test" in text or path.parent.name == "conformance_tests":
        return False
    is_named_so = path.parent.name == "validation_tests" or "utils_validation.js" in text
    return is_named_so or ("promise_test" in text and "MLGraphBuilder" in text)


def read_validation_file(path: Path, text: str, model: Model, steps: RunnableText | None) -> LoadedCases:
    """Return a case for each test, with its outcome. Raises InputError if the file itself fails."""
    named = meta_values(text, "script")
    scripts = support_scripts(path, named)
    for name in named:
        if "resources/utils" in name and not any(script.name == Path(name).name for script in scripts):
            if SIGNATURE in text:
                scripts.append(Path(__file__).with_name("validation_utilities.js"))
                continue
            note = Diagnostic(f"{name} is absent, so its tests are not run", Location(path), severity="note")
            return LoadedCases(problems=[note])
    loaded = LoadedCases()
    for rest, search in _variants(text).items():
        page = (
            TextPage(path, model, search, steps.whole, is_limited=SIGNATURE not in text)
            if steps and steps.whole
            else StandInPage(path, model, search, steps)
        )
        page.load(scripts, text)
        for test in page.tests[page.shared_tests :]:
            loaded.cases.append(case := page.case(test, rest))
            if steps:
                steps.on_script(case, [page.outside.footprints, test.footprints])
    return loaded


def _variants(text: str) -> dict[str, str]:
    """Return one query for each variant that differs in more than its device, under what it differs in."""
    found: dict[str, str] = {}
    for search in meta_values(text, "variant") or ["?cpu"]:
        parts = search.removeprefix("?").split("&")
        found.setdefault(
            "&".join(part for part in parts if part.removeprefix("device=") not in _DEVICES), search
        )
    return found
