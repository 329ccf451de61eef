"""A kit's WPT files, under WPT's own harness on stand-ins with and without the feature, and in Chromium."""

import pytest
from real_harness import OWN_TESTS, results_in_chromium, run_file
from stand_in_browser import StandInBrowser

from opspec.project import BUNDLED
from opspec_check.numerics.accumulator import Accumulator
from opspec_check.numerics.profile import Profile
from opspec_model import load_model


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
