"""Making a zip in memory."""

import io
import time
import zipfile
from collections.abc import Collection, Iterable


def zipped(
    files: Iterable[tuple[str, bytes]], *, executable: Collection[str] = (), comment: bytes = b"", dated: bool = True
) -> bytes:
    """Unless it is `dated`, the same files always give the same bytes."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.comment = comment
        for name, content in files:
            info = zipfile.ZipInfo(name, time.localtime()[:6]) if dated else zipfile.ZipInfo(name)
            mode = 0o40755 if info.is_dir() else 0o100755 if name in executable else 0o100644
            info.create_system, info.external_attr = 3, mode << 16  # Unix's
            archive.writestr(info, content, zipfile.ZIP_STORED if info.is_dir() else zipfile.ZIP_DEFLATED)
    return data.getvalue()
