"""The cases of `accumulatorType` in a browser that lacks the option, with the polyfill and without it."""

from collections import Counter
from dataclasses import replace
from typing import Any

from opspec_check.backends.browser import open_browser
from opspec_check.real_runtimes.browser_runner import BrowserRunner
from opspec_evidence import conformance
from opspec_evidence.probe.graphs import without_proposed_option
from opspec_gen.render.option_scripts import POLYFILL, option_script
from opspec_model import Model
from opspec_model.values.graph import Case, Graph, Tensor

PROPOSAL = "accumulation-precision"

_OPTION = "accumulatorType"


def run(model: Model, backend: str | None = None) -> dict[str, Any]:
    name, cases = backend or "chromium", conformance.generate(model)
    invalid = [_refused(case, {_OPTION: "int32"}) for case in {case.ops: case for case in cases}.values()]
    unasked = [replace(case, graph=without_proposed_option(case.graph)) for case in cases]
    polyfill = option_script(model, _OPTION, POLYFILL) + "\naccumulatorPolyfill.install(context);"

    def counts(runner: BrowserRunner, tried: list[Any]) -> dict[str, int]:
        found = Counter(
            result.verdicts[0].status for result in runner.run_all([(it, ("kernel",)) for it in tried])
        )
        return {"cases": len(tried), "passed": found["passed"], "skipped": found["skipped"]}

    results: dict[str, Any] = {}
    for key, preamble in {"withPolyfill": polyfill, "withoutPolyfill": ""}.items():
        with open_browser(name, preamble) as browser:
            runner = BrowserRunner(model, browser)
            results[key] = {
                "asksForFloat32": counts(runner, cases),
                "asksForNothing": counts(runner, unasked),
                "asksForInt32": counts(runner, invalid),
            }
    return {"backend": runner.as_data(), **results}


def _refused(case: Case, options: dict[str, str]) -> Case:
    call = case.graph.call.with_values(options).mapped(
        lambda _, tensor: Tensor(tensor.data_type, tensor.shape)
    )
    return Case(case.name, replace(Graph.of(call), expected_error="TypeError"))
