from grader import draw, expect


def test_double(student, reference, rng):
    x = rng.normal(size=3)
    draw.curves("Doubles", student.double(x), reference.double(x))
    expect(student.double(x), reference.double(x))


def test_huge(student):
    assert student.double(10**20) == 2 * 10**20
