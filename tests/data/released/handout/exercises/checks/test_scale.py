def test_one(student):
    assert student.double(1) == 2
