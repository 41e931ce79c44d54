import pytest

from tests.quiz.samples import Sample


@pytest.fixture(scope="session")
def essay(tmp_path_factory):
    return Sample(tmp_path_factory.mktemp("course"), "essay")
