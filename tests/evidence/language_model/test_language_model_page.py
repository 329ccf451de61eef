"""The manual's page says what the evidence says. A failure prints the table to paste."""

import json

import pytest

from opspec.project import BUNDLED
from opspec_evidence.experiments.language_model import LOGIT_TOLERANCE, MODELS
from opspec_evidence.language_model.scenarios import SCENARIOS

PAGE = (BUNDLED / "site/language-model.md").read_text(encoding="utf-8")
EVIDENCE = BUNDLED / "spec/accumulation-precision/evidence/language-model.json"
STUDIES = json.loads(EVIDENCE.read_text(encoding="utf-8"))["models"]


def table(rows):
    heading, *body = (f"| {' | '.join(row)} |" for row in rows)
    return "\n".join([heading, "|" + "---|" * len(rows[0]), *body])


def results_table(study):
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

    return table([["Sums", "Logit error", "Top-1", "Perplexity", "First overflow"], *map(row, study["runs"])])


def models_table():
    def place(study):
        [only] = {run["firstOverflow"]["place"] for run in study["runs"] if run["firstOverflow"]}
        return only.removeprefix("normalization ")

    facts = {
        "Model": lambda study: f"`{study['name']}`",
        "SHA-256 of the weights begins": lambda study: f"`{study['weightsSha256'][:12]}`",
        "Tokens": lambda study: str(study["tokens"]),
        "Perplexity in float32": lambda study: f"{study['perplexity']:.2f}",
        "Largest logit difference from transformers": lambda study: (
            f"{study['check']['largestLogitError']:g}"
        ),
        "Largest value to normalize": lambda study: f"{study['largestActivation']:,.0f}",
        "First normalization to overflow": place,
    }
    return table([[name, *map(fact, STUDIES)] for name, fact in facts.items()])


@pytest.mark.parametrize("expected", [models_table(), *map(results_table, STUDIES)], ids=["models", *MODELS])
def test_the_page_has_the_evidence_as_tables(expected):
    print(expected)
    assert f"\n\n{expected}\n\n" in PAGE


@pytest.mark.parametrize("study", STUDIES, ids=MODELS)
def test_the_evidence_is_of_the_present_scenarios(study):
    assert study["check"]["largestLogitError"] <= LOGIT_TOLERANCE and study["check"]["runtime"] in PAGE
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
