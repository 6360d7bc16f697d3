# Copy to .github/workflows/. It expects a copy or a submodule of resume-conformance in
# tools/resume-conformance, your pins in requirements.txt, and a committed resume-baseline.json.
name: Resume conformance

on:
  pull_request:
  push:
    branches: [main]
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          submodules: true
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: python -m pip install -r requirements.txt
      - name: Move to the newest releases, once a week
        if: github.event_name == 'schedule'
        run: python -m pip install --upgrade langgraph langgraph-checkpoint langgraph-checkpoint-sqlite
      - uses: ./tools/resume-conformance
        with:
          targets: langgraph/sync
          extras: langgraph
          baseline: resume-baseline.json

  # Needs Settings > Pages > Source: GitHub Actions.
  pages:
    needs: gate
    if: ${{ !cancelled() && github.event_name == 'push' }}
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: resume-report
          path: resume-report
      - uses: actions/upload-pages-artifact@v5
        with:
          path: resume-report
      - id: deploy
        uses: actions/deploy-pages@v5
