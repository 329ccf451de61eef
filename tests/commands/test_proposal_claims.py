"""Splices keep the proposals' figures current. These tests do so for what the prose says in words."""

from opspec.project import BUNDLED
from opspec_model.project.proposal import load_proposal


def test_what_is_said_of_the_stable_forms():
    proposal = load_proposal("stable-decompositions", [BUNDLED / "spec"])
    manifest, audit = proposal.manifest, proposal.evidence["audit"]
    assert set(manifest.replaces) == manifest.digests.keys() == manifest.beside_plain.keys()
    today = {function["name"]: function["findings"] for function in audit["functions"]}
    for function in audit["proposed"]["functions"]:
        assert "overflow" in {finding["kind"] for finding in today[function["name"]]}
        inexact = [it for it in today[function["name"]] + function["findings"] if not it["oursPasses"]]
        assert {(it["dataType"], it["kind"]) for it in inexact} <= {("float32", "inaccurate")}
    [new] = [it["findings"] for it in audit["proposed"]["functions"] if it["name"] == "reduceLogSumExp"]
    assert {it["right"] for it in new if it["gives"] == "NaN"} == {"-Infinity", "Infinity"}
