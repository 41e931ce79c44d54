#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image.
set -euo pipefail
root="${AUTOGRADER_ROOT:-/autograder}"

if ! python3 -c 'import ctypes, ensurepip; ctypes.CDLL("libseccomp.so.2")' 2>/dev/null; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install --yes python3 python3-venv libseccomp2
fi
python3 -c 'import sys; sys.exit(sys.version_info < (3, 10) and "Python 3.10 is needed. Choose Ubuntu 22.04 or later.")'

# Gradescope's own harness uses the system's Python, so nothing is installed into that.
python3 -m venv "$root/venv"
"$root/venv/bin/python" -m pip install --quiet --disable-pip-version-check --requirement "$root/source/requirements.txt"
"$root/venv/bin/python" -m compileall -q "$root/source/engine"
