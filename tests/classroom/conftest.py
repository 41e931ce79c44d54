import pytest


@pytest.fixture
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("grader.checks.warm_processes.start_early", lambda: None)
    monkeypatch.chdir(tmp_path)
