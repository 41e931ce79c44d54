def test_quadruple(student):
    assert student.quadruple(3) == 12
