# Runs the public checks on each push. They are for your own use, and carry no points.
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
        run: pip install REQUIREMENTS
      - name: Run the public checks
        run: |
          # Nothing that the checks print is taken as a workflow command.
          token="$(openssl rand -hex 16)"
          echo "::stop-commands::$token"
          trap 'echo "::$token::"' EXIT
          grader check
