import json
from collections import Counter


def test_the_published_validation_tests_pass_or_are_skipped_with_a_reason(cli, wpt):
    outcome = cli("run", wpt / "webnn" / "validation_tests", "--json")
    cases = json.loads(outcome.out)["cases"]
    counts = Counter(case["status"] for case in cases)
    assert (outcome.status, set(counts)) == (0, {"pass", "skipped"})
    assert counts["pass"] >= 830
    assert all(case["message"] for case in cases if case["status"] == "skipped")
