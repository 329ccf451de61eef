def test_the_published_reviews_of_the_last_commits_hold(cli, upstream):
    assert cli("experiment", "review-history", "--upstream", upstream, "--check").status == 0
