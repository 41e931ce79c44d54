"""NumPy's own assertions, in a check's message."""

import numpy as np
import pytest

from grader.checks.numpy_text import numpy_difference
from tests.toy import one_exercise


@pytest.mark.parametrize(
    ("assertion", "values", "start"),
    [
        ("allclose", (np.arange(30.0), np.ones(30)), "It is off in 29 of 30 entries, by up to 28."),
        ("allclose", (2.5, 3.0), "It is off in 1 of 1 entry, by up to 0.5. array(2.5) should equal array(3.)."),
        ("array_equal", (["a", "b"], ["a", "c"]), "It is off in 1 of 2 entries."),
        ("array_almost_equal", (np.ones((3, 2)), np.ones(4)), "The shapes (3, 2) and (4,) should be the same."),
        ("allclose", ([np.nan, 1], [1, 1]), "Of two entries that should be equal, only one is nan."),
    ],
)
def test_a_comparison_takes_one_line(assertion, values, start):
    with pytest.raises(AssertionError) as failure:
        getattr(np.testing, f"assert_{assertion}")(*values)
    said = numpy_difference(str(failure.value))
    assert said.startswith(start) and "\n" not in said


def test_other_messages_are_left_alone():
    with pytest.raises(AssertionError) as failure:
        np.testing.assert_array_less([2, 1], [1, 2])
    assert numpy_difference(str(failure.value)) == numpy_difference("Arrays are not equal\nSort them.") == ""


def test_a_checks_message_keeps_the_authors_words(open_course):
    ramp = "import numpy as np\ndef ramp(n):\n    return np.arange(n) * 1.0\n"
    checks = """
        import numpy as np

        def test_ramp(student):
            np.testing.assert_allclose(student.ramp(40), np.arange(40), err_msg="Count in ones.")
    """
    (item,) = open_course(one_exercise(ramp, checks)).grade(work=ramp.replace("1.0", "3.0")).items
    problem, remark, _ = item.checks[0].message.split("\n")
    assert problem.startswith("The result of ramp is not what this check asks for. It is off in 39 of 40 entries")
    assert remark == "Count in ones."
