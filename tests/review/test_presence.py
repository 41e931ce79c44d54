from grader.review.presence import claim


def test_a_request_that_arrives_after_its_pages_goodbye_claims_nothing(tmp_path):
    claim(tmp_path, "a", 1, "Al", "first", "")
    assert claim(tmp_path, "b", 1, "Bo", "", "")["first"].marker == "Al"
    claim(tmp_path, "a", 3, "", "", "")
    claim(tmp_path, "a", 2, "Al", "first", "")
    assert claim(tmp_path, "b", 2, "Bo", "", "") == {}
