name: Conformance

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
  framework:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - {target: reference, extras: ""}
          - {target: langgraph, extras: remit}
          - {target: crewai, extras: crewai}
          - {target: llama-index, extras: llama-index}
          - {target: pydantic-graph, extras: pydantic-graph}
          - {target: autogen, extras: autogen-agent}
          - {target: agent-framework, extras: agent-framework}
          - {target: dbos, extras: dbos}
          - {target: temporal, extras: temporal}
          - {target: langchain, extras: langchain-mcp}
          - {target: google-adk, extras: google-adk}
          - {target: strands, extras: strands}
          - {target: agno, extras: agno-mcp, versions: -newest}
          - {target: haystack, extras: haystack}
          - {target: openai-agents, extras: openai-agents, versions: -newest}
          - {target: pydantic-ai, extras: pydantic-ai-harness, versions: -newest}
          - {target: llama-index/agent, extras: llama-index-agent, versions: -newest}
          - {target: agent-framework/agent, extras: agent-framework-mcp, versions: -newest}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: temporalio/setup-temporal@v0
        if: matrix.target == 'temporal'
      - uses: ./
        with:
          targets: ${{ matrix.target }}
          extras: ${{ matrix.extras }}
          # The weekly run drops the pins, and so tries the newest releases.
          constraints: ${{ github.event_name != 'schedule' && format('constraints{0}.txt', matrix.versions) || '' }}
          baseline: baseline${{ matrix.versions }}.json
          args: -n 2
          artifact: part-${{ strategy.job-index }}

  merge:
    needs: framework
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python -m pip install -c constraints.txt .
      - uses: actions/download-artifact@v7
        with:
          pattern: part-*
          path: parts
      - run: resume-conformance merge parts --out resume-report
      - run: cat resume-report/matrix.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v6
        with:
          name: resume-report
          path: resume-report
