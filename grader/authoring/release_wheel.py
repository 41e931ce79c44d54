"""The grader as a wheel for the handout, made from its installed files, so that it needs no build tool or address."""

from base64 import urlsafe_b64encode
from hashlib import sha256

from grader import __version__
from grader.export.own_files import dependencies, engine_files
from grader.files.zips import zipped

WHEEL_NAME = f"rope_grader-{__version__}-py3-none-any.whl"
_INFO = f"rope_grader-{__version__}.dist-info"


def wheel() -> bytes:
    """The same bytes each time, so that releasing again changes no file."""
    about = ["Metadata-Version: 2.1", "Name: rope-grader", f"Version: {__version__}", "Requires-Python: >=3.10"]
    texts = {
        "METADATA": [*about, *(f"Requires-Dist: {line}" for line in dependencies())],
        "WHEEL": ["Wheel-Version: 1.0", "Generator: rope-grader", "Root-Is-Purelib: true", "Tag: py3-none-any"],
        "entry_points.txt": ["[console_scripts]", "grader = grader.cli.main:main"],
    }
    files = engine_files() | {f"{_INFO}/{name}": "\n".join([*lines, ""]).encode() for name, lines in texts.items()}
    record = [
        f"{name},sha256={urlsafe_b64encode(sha256(content).digest()).decode().rstrip('=')},{len(content)}\n"
        for name, content in files.items()
    ]
    files[f"{_INFO}/RECORD"] = "".join([*record, f"{_INFO}/RECORD,,\n"]).encode()
    return zipped(files.items(), dated=False)
