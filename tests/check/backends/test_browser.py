"""A browser's own WebNN as a backend."""

import json
import math
import os
import shutil
from dataclasses import replace

import numpy as np
import pytest

from opspec_check.backends.browser import Browser, BrowserError, open_browser
from opspec_check.backends.interface import Crashed, Refused
from opspec_check.backends.worker import Worker
from opspec_check.runtime.traces import trace
from opspec_model.errors import InputError
from opspec_model.values.graph import Call, Graph, Tensor
from opspec_model.values.js_values import BigInt

# This Chromium loses its page on a cos and its context on a tan, and never answers on a sin.
# It dies on an abs and a neg only if they come together.
FLAWED = """
import os, signal
from opspec_check.backends.chromium import Chromium

class Flawed(Chromium):
    def answer_all(self, batch):
        if "builder.cos" in batch:
            processes = self._browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")
            for process in (it for it in processes["processInfo"] if it["type"] == "renderer"):
                os.kill(process["id"], signal.SIGKILL)
        if "builder.abs" in batch and "builder.neg" in batch:
            self._browser.close()
        if "builder.tan" in batch:
            self._page.evaluate("context.destroy()")
        if "builder.sin" in batch:
            self._page.evaluate("new Promise(() => {})")
        return super().answer_all(batch)
"""


def described(answer):
    return [(tensor.data_type, tensor.shape) for tensor in answer]


def test_it_describes_calls_of_any_size_and_names_what_threw(webnn_browser):
    x = Tensor("float32", (20_000, 6))
    halves, refused, too_large, absent, ignored = webnn_browser.describe(
        [
            Call("split", {"input": x, "splits": 2}, {"axis": 1}),
            Call("softmax", {"input": x, "axis": 2}),
            Call("relu", {"input": Tensor("float32", (2**30,))}),
            Call("topK", {"input": x}),
            Call("relu", {"input": x}, {"label": "read", "alpha": 2}),
        ]
    )
    assert described(halves) == [("float32", (20_000, 3))] * 2
    assert isinstance(refused, BrowserError) and (refused.name, refused.method) == ("TypeError", "softmax")
    assert too_large.method == "input"
    assert [(type(it), str(it)) for it in (absent, ignored)] == [
        (Refused, "the browser has no topK()"),
        (Refused, "the browser's relu() ignores the option alpha"),
    ]


@pytest.mark.parametrize(
    ("op", "tensor", "excuse"),
    [
        ("clamp", Tensor("float16", (2,)), None),
        ("clamp", Tensor("uint8", (2,)), "uint8 in clamp"),
        ("relu", Tensor("float32", (1,) * 9), "rank 9 in relu"),
        ("relu", Tensor("float32", (2**30,)), "so large a tensor"),
    ],
)
def test_its_limits_excuse_just_the_calls_that_it_refuses(webnn_browser, op, tensor, excuse):
    found = webnn_browser.excuse(op, [("input", tensor)])
    [answer] = webnn_browser.describe([Call(op, {"input": tensor})])
    assert (found and found.partition(" is outside")[0], isinstance(answer, BrowserError)) == (
        excuse,
        bool(excuse),
    )


def test_numbers_fills_and_hostile_names_arrive_whole(webnn_browser, model):
    def padded(values, data_type, value):
        arguments = {
            "input": Tensor.of(np.array(values, data_type)),
            "beginningPadding": [1],
            "endingPadding": [0],
        }
        return Call("pad", arguments, {"value": value, "label": "'); throw 1; //</script>\u2028"})

    fill = Tensor.written("float16", (3, 1000), 1.5)
    calls = [
        padded([2**62 + 1], "int64", BigInt(7)),
        padded([1], "float32", -math.inf),
        Call("neg", {"input": fill}),
    ]
    [[wide], [infinite], [negated]] = webnn_browser.answer(
        trace(model, Graph.of(it)).as_graph() for it in calls
    )
    assert (wide.array.tolist(), infinite.array.tolist()) == ([7, 2**62 + 1], [-math.inf, 1])
    assert negated.array.tolist() == [[-1.5] * 1000] * 3


def test_a_crash_or_a_hang_costs_one_graph(webnn_browser, model, tmp_path, monkeypatch):
    (tmp_path / "flawed_browser.py").write_text(FLAWED)
    monkeypatch.syspath_prepend(tmp_path)
    x = Tensor.of(np.float32([4]))
    root, crash, negated, loss, hang, absolute = (
        trace(model, Graph.of(Call(op, {"input": x}))).as_graph()
        for op in ("sqrt", "cos", "neg", "tan", "sin", "abs")
    )
    with Worker("flawed_browser.Flawed", settings=("cpu",)) as worker:
        browser = Browser("chromium", worker)
        [before], crashed, [after] = browser.answer([root, crash, negated])
        [lost] = browser.answer([loss])
        assert browser.cautions() == []
        assert [it.array.tolist() for [it] in browser.answer([absolute, negated])] == [[4], [-4]]
        [caution] = browser.cautions()
        assert "the browser crashed" in caution and "none of those graphs fails alone" in caution
        worker._seconds = 0.2
        [hung] = browser.answer([hang])
    assert (before.array.tolist(), after.array.tolist()) == ([2], [-4])
    assert isinstance(crashed, Crashed) and "the browser crashed" in str(crashed)
    assert isinstance(lost, Crashed) and "context was lost" in str(lost)
    assert isinstance(hung, Crashed) and "no answer" in str(hung)


def test_run_tells_the_browsers_faults_from_what_its_limits_excuse(
    webnn_browser, cli, make_case, case_file, monkeypatch
):
    # As on macOS and Windows, where most users have their browser.
    monkeypatch.setenv("OPSPEC_START_METHOD", "spawn")
    invalid, valid = make_case("add", [1, 2], [1, 2, 3]), make_case("add", [1], [2])
    unsupported = make_case("clamp", [1], data_type="uint8")
    for case in (invalid, valid, unsupported):
        case["graph"]["expectedError"] = "TypeError"
    vector, indices = (
        {"descriptor": {"shape": [2], "dataType": "float32"}},
        {"shape": [1], "dataType": "int32"},
    )
    path = case_file(
        make_case("add", [1], [2], expect=[3]),
        make_case("reduceLogSumExp", [200], expect=200),
        make_case("gatherElements", [5, 6], {"data": [1], "descriptor": indices}, expect=[6]),
        make_case("clamp", [1], expect=[1], data_type="uint8"),
        make_case("relu", vector, expect=vector),
        invalid,
        valid,
        unsupported,
    )
    outcome = cli("run", path, "--backend", "chromium", "--json")
    found = json.loads(outcome.out)
    assert (outcome.status, found["backend"]["version"][:4]) == (1, "158.")
    assert [(it["status"], it["message"].split(";")[0].split(":")[0]) for it in found["cases"]] == [
        ("pass", ""),
        ("fail", "got 88.37627 for 200"),
        ("fail", "got a NotSupportedError from build()"),
        ("skipped", "uint8 in clamp is outside the browser's opSupportLimits()"),
        ("pass", ""),
        ("pass", ""),
        ("fail", "expected a TypeError, but the browser accepts the call and gives float32 [1]"),
        ("skipped", "uint8 in clamp is outside the browser's opSupportLimits()"),
    ]


def test_a_large_input_arrives_whole(webnn_browser, model):
    values = np.arange(500_000, dtype="float32")
    graph = trace(model, Graph.of(Call("neg", {"input": Tensor.of(values)}))).as_graph()
    for _ in range(2):
        [[negated]] = webnn_browser.answer([graph])
        assert np.array_equal(negated.array, -values)


def test_an_output_too_large_to_read_is_no_fault_of_the_browser(webnn_browser, model):
    graphs = [Graph.of(Call("neg", {"input": Tensor.of(np.arange(n, dtype="float32"))})) for n in (2, 3)]
    with open_browser(preamble="mostBytes = 8") as browser:
        [read], unread = browser.answer(trace(model, graph).as_graph() for graph in graphs)
    assert read.array.tolist() == [0, -1]
    assert type(unread) is Refused and "past a limit of opspec" in str(unread)


@pytest.mark.parametrize("command", ["run", "check"])
def test_an_unconfirmed_device_is_reported(webnn_browser, cli, make_case, case_file, monkeypatch, command):
    monkeypatch.setattr(
        Worker, "identity", lambda _: replace(webnn_browser.identity, note="It is unconfirmed.")
    )
    subject = [case_file(make_case("neg", [1]))] if command == "run" else ["neg", "--no-search"]
    outcome = cli(command, *subject, "--backend", "chromium")
    assert outcome.status == 0 and "It is unconfirmed." in outcome.out + outcome.err


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("echo no libnss3.so >&2; exit 127", "it ended as it started, and printed: no libnss3.so"),
        ("exec cat <&3", "it did not start in 2 s"),
    ],
)
def test_it_says_why_a_browser_does_not_start(needs, tmp_path, monkeypatch, script, said):
    needs("playwright")
    (executable := tmp_path / "browser").write_text(f"#!/bin/sh\n{script}\n")
    executable.chmod(0o755)
    source = "import opspec_check.backends.chromium as it\nit._SECONDS_TO_START = 2\nChromium = it.Chromium"
    (tmp_path / "impatient.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("OPSPEC_CHROMIUM", str(executable))
    with Worker("impatient.Chromium", settings=("cpu",)) as worker, pytest.raises(InputError) as caught:
        worker.identity()
    assert caught.value.notes[0] == f"{executable}: {said}"


def test_a_fallback_to_the_cpu_is_an_error(webnn_browser, cli):
    outcome = cli("probe", "chromium-npu", "--json")
    assert (outcome.status, outcome.out) == (2, "")
    assert "no browser runs WebNN on the NPU" in outcome.err and "would fall back to the CPU" in outcome.err


@pytest.mark.parametrize(
    ("chosen", "said"),
    [("", "found no Chrome"), ("absent", "not an executable file"), ("true", "no browser that was tried")],
)
def test_without_a_browser_it_says_what_to_install(needs, cli, monkeypatch, tmp_path, chosen, said):
    needs("playwright")
    monkeypatch.setenv("OPSPEC_CHROMIUM", shutil.which(chosen) or chosen)
    monkeypatch.setenv("PATH", str(tmp_path))
    outcome = cli("check", "relu", "--backend", "chromium")
    assert outcome.status == 2 and said in outcome.err and "install a current Google Chrome" in outcome.err


def test_the_sandbox_is_off_only_for_root(webnn_browser, tmp_path, monkeypatch):
    """Chromium refuses its sandbox to root, so a root that passes for a user shows that it was asked for."""
    is_root = os.geteuid() == 0
    assert ("no sandbox" in webnn_browser.identity.driver) == is_root
    if is_root:
        source = "import os\nos.geteuid = lambda: 1000\nfrom opspec_check.backends.chromium import Chromium"
        (tmp_path / "as_a_user.py").write_text(source)
        monkeypatch.syspath_prepend(tmp_path)
        with Worker("as_a_user.Chromium", settings=("cpu",)) as worker, pytest.raises(InputError) as caught:
            worker.identity()
        assert "its sandbox cannot start" in caught.value.notes[0]
