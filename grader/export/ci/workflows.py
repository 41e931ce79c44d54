"""CI for the students' handout."""

from pathlib import Path


def student_workflow_files(requirements: str) -> dict[str, str]:
    """Text by path, relative to the handout. `requirements` is what pip is to install."""
    template = Path(__file__).with_name("templates") / "check.yml"
    return {".github/workflows/check.yml": template.read_text(encoding="utf-8").replace("REQUIREMENTS", requirements)}
