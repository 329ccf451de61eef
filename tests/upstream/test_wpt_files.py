import json


def test_no_conformance_case_fails(cli, wpt):
    document = json.loads(cli("check", "--wpt", wpt, "--no-search", "--json").out)
    assert [d["message"] for d in document["diagnostics"] if d["severity"] == "error"] == []
    cases = [case for case in document["cases"] if case["origin"] == "wpt" and case["via"] == "kernel"]
    assert sum(case["status"] == "passed" for case in cases) > 1700
