from hypothesis import given
from hypothesis import strategies as st

from opspec_evidence.onnx_study.search import small_set

NODES = [f"node{index}" for index in range(40)]


def search(culprits, likely, most_trials):
    trials = []
    found = small_set(
        NODES, likely, lambda names: trials.append(names) or culprits <= set(names), most_trials
    )
    return *found, len(trials)


@given(st.sets(st.sampled_from(NODES), min_size=1), st.integers(0, 40), st.integers(0, 60))
def test_the_set_is_enough_within_the_budget_and_minimal_if_it_says_so(culprits, likely, most_trials):
    found, is_minimal, trials = search(culprits, likely, most_trials)
    assert trials <= most_trials and culprits <= set(found)
    assert not is_minimal or set(found) == culprits


def test_two_badly_ranked_nodes_are_found_in_the_default_budget():
    assert search({"node17", "node39"}, 0, 24)[0] == ["node17", "node39"]


def test_a_right_first_guess_takes_one_run():
    assert search({"node0"}, 1, 24) == (["node0"], True, 1)
