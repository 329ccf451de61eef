import json

from opspec.project import BUNDLED
from opspec_evidence.bench.check import _write_copies
from opspec_model import load_model


def test_the_copies_that_the_benchmark_checks_are_as_much_work_again(cli, tmp_path, make_case, case_file):
    model = load_model([BUNDLED / "opdefs" / "shared", BUNDLED / "opdefs" / "elementwise"])
    cases = case_file(make_case("sign", [-2], expect=[-1]))
    arguments = _write_copies(model, cases, 2, tmp_path / "copies")
    outcome = cli("check", "sign", "sign_", *arguments, "--no-search", "--json")
    counts = json.loads(outcome.out)["ops"]
    assert (outcome.status, counts["sign"]) == (0, counts["sign_"])
    assert counts["sign_"]["decomposition"]["passed"] == len(model.op("sign").definition.cases) + 1
