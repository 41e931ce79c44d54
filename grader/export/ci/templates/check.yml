# Runs the public checks on each push. They are for your own use, and carry no points.
#
# For the instructor: set the Actions variable GRADER_SOURCE, for the whole organisation, to where pip can get the
# grader: git+https://HOST/OWNER/REPOSITORY@TAG, or a wheel's address or its path in this repository.
name: Check

on:
  push:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install the grader
        env:
          GRADER_SOURCE: ${{ vars.GRADER_SOURCE }}
        run: pip install "${GRADER_SOURCE:?is not set. Ask your instructor for it, and add it as an Actions variable.}"
      - name: Run the public checks
        run: |
          # Nothing that the checks print is taken as a workflow command.
          token="$(openssl rand -hex 16)"
          echo "::stop-commands::$token"
          trap 'echo "::$token::"' EXIT
          grader check
