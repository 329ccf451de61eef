import pytest


def test_the_published_reviews_of_the_last_commits_hold(cli, upstream):
    assert cli("experiment", "review-history", "--upstream", upstream, "--check").status == 0


@pytest.mark.parametrize("commit", ["7b26b6e", "07d09bb", "db1e51c"], ids=["932", "933", "926"])
def test_a_review_writes_tests_that_tell_a_commit_from_its_parent(cli, spec_at, tmp_path, commit):
    new, old = spec_at(commit), spec_at(f"{commit}^")
    cli("review", new, "--base", old, "--out", tmp_path / "tests")
    assert [cli("run", tmp_path / "tests", "--via", "text", "--spec", x).status for x in (new, old)] == [0, 1]
