"""A seeded sample of `opspec bench mutants`: the default check fails wrong code, and passes right code."""

import hashlib

import pytest

from opspec.project import Project
from opspec_evidence.bench._mutations import mutants_of, rewritten
from opspec_evidence.bench.mutants import EQUIVALENT, all_mutants, all_rewrites, catchers

MODEL = Project().model
MUTANTS = all_mutants(MODEL)


def sample(mutants, count):
    """By name, so that an edit to one snippet leaves the rest of the sample as it is."""
    return sorted(mutants, key=lambda mutant: hashlib.sha256(mutant.name.encode()).digest())[:count]


def test_a_mutant_that_changes_the_meaning_fails():
    chosen = sample((mutant for mutant in MUTANTS if mutant.name not in EQUIVALENT), 80)
    assert len({mutant.kind for mutant in chosen}) >= 6
    assert [mutant.name for mutant, by in zip(chosen, catchers(MODEL, chosen), strict=True) if not by] == []


def test_correct_code_passes():
    equivalent = [it for it in MUTANTS if it.name in EQUIVALENT and it.function not in MODEL.helpers]
    chosen = sample(equivalent, 2) + sample((it for it in all_rewrites(MODEL) if it.function in MODEL.ops), 2)
    assert catchers(MODEL, chosen) == [None] * 4


def test_every_label_names_a_mutant():
    assert EQUIVALENT - {mutant.name for mutant in MUTANTS} == set()


@pytest.mark.parametrize(
    "wanted",
    [
        "return f(options.k || 2, s[i]);",
        "return f((undefined) ?? 2, s[i]);",
        "return f(options.k ?? 3, s[i]);",
        "return f(options.k ?? 2, s[0]);",
    ],
)
def test_what_is_mutated(wanted):
    assert wanted in [mutant.text for mutant in mutants_of("op", "return f(options.k ?? 2, s[i]);")]


def test_what_is_rewritten():
    assert rewritten("return c ? builder.add(a, b) : d;") == "return (!(c) ? d : builder.add(b, a));"
