"""The manual's page says what the evidence says."""

import json

import pytest

from opspec.manual.written_pages import table_pages
from opspec.project import BUNDLED, Project
from opspec_evidence.experiments.language_model import LOGIT_TOLERANCE, MODELS
from opspec_evidence.language_model.scenarios import SCENARIOS

EVIDENCE = BUNDLED / "spec/accumulation-precision/evidence/language-model.json"
STUDIES = json.loads(EVIDENCE.read_text(encoding="utf-8"))["models"]


@pytest.fixture(scope="module")
def page():
    return table_pages(Project())["tables.md"].replace("\\+", "+") + "\n"


def rows_of(study):
    def row(run):
        overflow, perplexity = run["firstOverflow"], run["perplexity"]
        change = f"{run['perplexityChange']:+.2%} ± {run['perplexityChangeError']:.2%}".replace("-", "−")
        return [
            run["title"],
            f"{run['rmsLogitError']:g}",
            f"{run['top1Agreement']:.1%}",
            f"{perplexity:,.0f}" if overflow else f"{perplexity:.2f} ({change})",
            f"`{overflow['op']}` ({overflow['cause']})" if overflow else "none",
        ]

    return "\n".join(f"| {' | '.join(row(run))} |" for run in study["runs"])


@pytest.mark.parametrize("study", STUDIES, ids=MODELS)
def test_the_page_has_the_evidence_as_tables(study, page):
    assert f"\n{rows_of(study)}\n\n" in page
    facts = [
        f"`{study['name']}`",
        f"`{study['weightsSha256'][:12]}`",
        str(study["tokens"]),
        f"{study['perplexity']:.2f}",
        f"{study['check']['largestLogitError']:g}",
        f"{study['largestActivation']:,.0f}",
    ]
    assert f"\n| {' | '.join(facts)} |\n" in page
    assert len({run["firstOverflow"]["place"] for run in study["runs"] if run["firstOverflow"]}) == 1


@pytest.mark.parametrize("study", STUDIES, ids=MODELS)
def test_the_evidence_is_of_the_present_scenarios(study, page):
    assert study["check"]["largestLogitError"] <= LOGIT_TOLERANCE and study["check"]["runtime"] in page
    present = [(each.name, each.title, each.backend, list(each.float32_on)) for each in SCENARIOS]
    for run in study["runs"]:
        assert (run["name"], run["title"], run["backend"], run["float32On"]) in present


@pytest.mark.parametrize("study", STUDIES, ids=MODELS)
def test_the_findings_follow_from_the_evidence(study):
    runs = {run["name"]: run for run in study["runs"]}
    assert runs["float16-normalizations"]["perplexity"] > 10 * study["perplexity"]
    for name in runs.keys() - {"float16", "float16-blocks", "float16-normalizations"}:
        run = runs[name]
        if run["lowering"] == "reduceMean":
            assert run["firstOverflow"]["cause"] == "tensor" and run["perplexity"] > 10 * study["perplexity"]
        else:
            assert run["firstOverflow"] is None
            assert abs(run["perplexityChange"]) < min(0.01, 2 * run["perplexityChangeError"])
    assert runs["float16-matmuls"]["top1Agreement"] >= 7 / 8
    for name in ("float16-matmuls-blocks", "float16-matmuls-tensor-core", "float16-inner-matmuls"):
        assert runs[name]["klDivergence"] < runs["float16-matmuls"]["klDivergence"] / 4
