"""Where installed packages are."""

import sys
import sysconfig

PACKAGE_FOLDER_NAMES = ("site-packages", "dist-packages")


def package_folders() -> list[str]:
    return [entry for entry in sys.path if entry.endswith(PACKAGE_FOLDER_NAMES)]


def library_folders() -> list[str]:
    """Those, and Python's own library."""
    extensions = [entry for entry in sys.path if entry.endswith("lib-dynload")]
    return [*package_folders(), sysconfig.get_path("stdlib"), *extensions]
