import json

from opspec.project import BUNDLED
from opspec_evidence.experiments import ones

STORED = BUNDLED / "spec" / ones.PROPOSAL / "evidence" / "ones.json"


def test_a_sample_of_the_stored_results_is_current(model, monkeypatch):
    monkeypatch.setattr(ones, "MODES", ones.MODES[::6])
    stored = json.loads(STORED.read_text())
    assert {"format": 1, **ones.run(model)} == stored | {"modes": stored["modes"][::6]}


def test_the_stored_results_reproduce_the_thread_and_keep_the_bound():
    result = json.loads(STORED.read_text())
    totals = {
        mode["mode"]: dict(zip(result["lengths"], mode["ones"], strict=True)) for mode in result["modes"]
    }
    assert (totals["float16"][1024], totals["float16"][4096]) == (1024, 2048)
    assert (totals["float32"][1024], totals["float32"][4096]) == (1024, 4096)
    for mode in result["modes"]:
        for data in ("normal", "positive"):
            pairs = zip(mode[data]["worst"], result["bound"][mode["meets"]], strict=True)
            assert all(bound is None or error <= bound for error, bound in pairs), mode["mode"]
