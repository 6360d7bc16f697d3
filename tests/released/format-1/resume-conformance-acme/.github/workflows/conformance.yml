# It expects a copy or a git submodule of resume-conformance in tools/resume-conformance.
name: Resume conformance

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  conformance:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python -m pip install ./tools/resume-conformance .
      - run: python -m pytest
      # REPLACE --strict with --baseline FILE, if the framework has violations that you accept.
      - run: resume-conformance run --target acme --strict
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: resume-report
          path: resume-report
