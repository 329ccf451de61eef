"""The probe page in Chromium: without WebNN, on a stand-in for it, and on onnxruntime-web."""

import base64
import json
import os
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest

from opspec_check.numerics.accumulator import Accumulator
from opspec_check.numerics.profile import Profile
from opspec_check.runtime.builder import Builder, as_list
from opspec_evidence.probe.page import export_page
from opspec_evidence.probe.saved_run import browser_name
from opspec_evidence.probe.suite import build_suite

STAND_IN = Path(__file__).with_name("stand_in_webnn.js").read_text()
HALF = Accumulator("float16")
# A backend whose ops differ, so that each branch of the page's inference is taken.
PROFILES = {
    "conv2d": Profile(HALF),
    "reduceSum": Profile(HALF, honours_input_type=False),
    "reduceMean": Profile(Accumulator("bfloat16")),
    "reduceL1": Profile(Accumulator.parse("float32,blocks=4,inner=float16")),
    "reduceL2": Profile(Accumulator("float32")),
    "cumulativeSum": Profile(),
}


@pytest.fixture(scope="module")
def page_file(model, tmp_path_factory):
    return export_page(model, build_suite(model, PROFILES), tmp_path_factory.mktemp("probe page"))


@pytest.fixture
def tab(browser):
    errors = []
    with browser.new_context() as context:
        page = context.new_page()
        page.set_default_timeout(120_000)
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert errors == []


def install_webnn(tab, model, **settings):
    """The stand-in hands each graph to our strict builder, as today's WebNN, which has no accumulatorType."""

    def compute(graph):
        graph = json.loads(graph)
        [op] = {step["name"] for step in graph["steps"]} - {"cast"}
        builder = Builder(model.with_proposals([]), PROFILES[op])
        operands = {
            id: builder.input(np.frombuffer(base64.b64decode(x["data"]), x["dataType"]).reshape(x["shape"]))
            for id, x in graph["tensors"].items()
        }

        def resolve(value):
            if not isinstance(value, dict):
                return value
            return operands[value["id"]] if "id" in value else {key: resolve(v) for key, v in value.items()}

        for step in graph["steps"]:
            results = builder.call(step["name"], *map(resolve, step["values"]))
            operands |= zip(step["outputs"], as_list(results), strict=True)
        outputs = builder.build({name: resolve(operand) for name, operand in graph["outputs"].items()})
        return {
            n: {"shape": x.shape, "data": base64.b64encode(x.tobytes()).decode()} for n, x in outputs.items()
        }

    tab.expose_function("compute", compute)
    tab.add_init_script(f"globalThis.settings = {json.dumps(settings)};\n{STAND_IN}")


def run_probes(tab):
    tab.click("#run")
    tab.wait_for_selector("#progress", state="hidden")
    return {row[0]: row[1:] for row in (r.split("\t") for r in tab.locator("#verdicts tr").all_inner_texts())}


def save_and_import(tab, cli, tmp_path):
    with tab.expect_download() as download:
        tab.click("#save")
    download.value.save_as(tmp_path / "saved.json")
    return json.loads(cli("probe", "--import", tmp_path / "saved.json", "--json").out)


def as_shown(op):
    counts = [
        f"{op['conformance'][key]} of {op['conformance']['cases']}" for key in ("passed", "passedWithCasts")
    ]
    return [op["accumulator"], op["precision"], op["range"], op["casts"], *counts, op.get("note", "")]


def test_without_webnn_it_says_so(tab, page_file):
    tab.add_init_script("delete Navigator.prototype.ml")
    tab.goto(page_file.as_uri())
    tab.wait_for_selector("#notice")
    advice = ("has no WebNN", "Chrome and Edge", "#web-machine-learning-neural-network", "opspec probe")
    assert [words for words in advice if words not in tab.inner_text("#notice")] == []
    assert not tab.is_visible("#run")
    assert "No GPU or NPU of a browser has run it yet" in tab.inner_text("main")


def test_the_page_and_the_import_agree_on_a_stand_in(tab, page_file, model, cli, tmp_path):
    install_webnn(tab, model, refuses="cumulativeSum")
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto(page_file.as_uri())
    tab.fill("#device", "Büro <b>NPU</b>")
    shown = run_probes(tab)
    assert {op: (row[0], row[3]) for op, row in shown.items()} == {
        "conv2d": ("float16", "honoured"),
        "reduceSum": ("float16", "ignored"),
        "reduceMean": ("unknown", "honoured"),
        "reduceL1": ("unknown", "honoured"),
        "reduceL2": ("float32", "honoured"),
        "cumulativeSum": ("unknown", "unknown"),
    }
    assert shown["cumulativeSum"][-1] == "<i>unsupported</i>"
    assert requests == [page_file.as_uri()]

    record = save_and_import(tab, cli, tmp_path)
    assert {name: as_shown(op) for name, op in record["ops"].items()} == shown
    assert (record["backend"], record["device"]) == ("webnn-npu", "Büro <b>NPU</b>")
    assert record["ops"]["conv2d"]["mode"] == "float16"


def test_a_run_that_hangs_can_be_cancelled_and_started_again(tab, model, tmp_path):
    install_webnn(tab, model, hangsAfter=2)
    tab.goto(export_page(model, probes := build_suite(model, ["reduceL1"]), tmp_path).as_uri())
    tab.click("#run")
    tab.wait_for_function("document.querySelector('#progress').value === 2")
    assert tab.inner_text("#status") == "Running reduceL1, op 1 of 1…"
    tab.wait_for_function("settings.hangsAfter < 0")
    tab.click("#cancel")
    tab.wait_for_selector("#progress", state="hidden")
    assert tab.inner_text("#status").startswith(f"Cancelled after 2 of {len(probes)} graphs")
    assert tab.is_disabled("#save")
    assert list(run_probes(tab)) == ["reduceL1"]
    assert (tab.is_enabled("#save"), tab.is_enabled("#cancel")) == (True, False)


@pytest.mark.parametrize("fallback", [{"accelerated": False}, {"devices": ["npu", "cpu"]}])
def test_a_fallback_to_the_cpu_measures_nothing(tab, page_file, model, fallback):
    install_webnn(tab, model, **fallback)
    tab.goto(page_file.as_uri())
    run_probes(tab)
    assert tab.inner_text("#status").startswith("Nothing was measured")
    assert "would fall back to the CPU" in tab.inner_text("#status")
    assert "found no NPU" in tab.inner_text("#status") and not tab.is_visible("#notice")
    assert tab.is_disabled("#save")


def test_until_its_script_has_run_the_page_shows_no_button(browser, page_file):
    with browser.new_context(java_script_enabled=False) as context:
        tab = context.new_page()
        tab.goto(page_file.as_uri())
        assert (tab.is_visible("#run"), tab.inner_text("#status")) == (False, "Loading the probes…")


@pytest.mark.parametrize(
    ("driver", "shown"),
    [
        (
            "Mozilla/5.0 (Windows NT 10.0) Chrome/150.0.0.0 Safari/537.36 Edg/151.0.1",
            "Edge 151 on Windows NT 10.0",
        ),
        ("Mesa 25 (Chrome/1)", "Mesa 25 (Chrome/1)"),
    ],
)
def test_a_record_names_a_browser_in_short(driver, shown):
    assert browser_name(driver) == shown


@pytest.mark.parametrize(("devices", "is_confirmed"), [([], False), (["npu"], True)])
def test_only_the_browser_can_confirm_the_device(tab, model, cli, tmp_path, devices, is_confirmed):
    install_webnn(tab, model, devices=devices)
    tab.goto(export_page(model, build_suite(model, ["reduceL1"]), tmp_path).as_uri())
    run_probes(tab)
    record = save_and_import(tab, cli, tmp_path)
    texts = tab.inner_text("#status"), record["title"], record.get("note", "")
    assert ["unconfirmed" in text for text in texts] == [not is_confirmed] * 3


@pytest.fixture
def server(tmp_path):
    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def test_the_page_finds_in_chromium_what_the_command_does(webnn_browser, browser, cli, tmp_path, server):
    assert cli("probe", "--page", tmp_path, "--op", "reduceL1").status == 0
    flag = "--enable-features=WebMachineLearningNeuralNetwork"
    with browser.browser_type.launch(executable_path=os.environ["OPSPEC_CHROMIUM"], args=[flag]) as real:
        tab = real.new_page()
        tab.goto(server)
        tab.select_option("#backend", "webnn-cpu")
        shown = run_probes(tab)
    measured = json.loads(cli("probe", "chromium", "--op", "reduceL1", "--json").out)["ops"]["reduceL1"]
    assert shown == {"reduceL1": as_shown(measured)} and measured["accumulator"] == "float32"


def test_onnxruntime_web_sums_matmul_in_float32(tab, needs, cli, tmp_path, server):
    needs("onnx")
    package = os.environ.get("OPSPEC_ONNXRUNTIME_WEB") or pytest.skip("needs: source .ci/backends.sh")
    assert cli("probe", "--page", tmp_path, "--onnxruntime-web", package, "--op", "matmul").status == 0
    tab.goto(server)
    tab.select_option("#backend", "onnxruntime-web-wasm")
    shown = run_probes(tab)
    record = save_and_import(tab, cli, tmp_path)
    assert shown["matmul"][:4] == ["float32", "float32", "wider", "honoured"]
    assert shown["matmul"] == as_shown(record["ops"]["matmul"])
    assert record["version"] == json.loads(Path(package, "package.json").read_text())["version"]
