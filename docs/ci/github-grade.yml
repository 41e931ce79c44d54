# Grades submissions/ on each push. Copy to .github/workflows/grade.yml in a PRIVATE repository of the course.
#
# The grader is not on PyPI. Keep a copy or a submodule of it at tools/rope-grader, or set the Actions variable
# GRADER_SOURCE to another place that pip can get it from, such as git+https://HOST/OWNER/REPOSITORY@TAG.
name: Grade

on:
  push:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: grade-${{ github.ref }}
  cancel-in-progress: true

env:
  GRADER_SOURCE: ${{ vars.GRADER_SOURCE || './tools/rope-grader' }}

jobs:
  grade:
    # Logs and reports show students' names and marks.
    if: github.event.repository.private
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          submodules: true
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install the grader
        run: pip install "$GRADER_SOURCE"
      - name: Grade this shard
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
        run: |
          roster=()
          if [ -f roster.csv ]; then roster=(--roster roster.csv); fi
          grader grade submissions "${roster[@]}" --marks marks.yaml --shard "$SHARD/$SHARDS" --out "shards/$SHARD"
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: shards
          retention-days: 1

  report:
    needs: grade
    # A shard in which the grader failed on someone still has everybody else's results.
    if: ${{ !cancelled() && needs.grade.result != 'skipped' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          submodules: true
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install the grader
        run: pip install "$GRADER_SOURCE"
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          path: shards
          merge-multiple: true
      - name: Merge the shards
        run: grader merge shards/* --out grades
      - name: Write the job summary and annotations
        if: ${{ !cancelled() }}
        run: grader export grades --to github
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: grades
          path: grades
