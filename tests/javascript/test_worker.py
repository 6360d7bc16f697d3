"""The Node worker: what it makes of an adapter's outcomes, errors and mistakes."""

import json

import pytest

from resume_conformance import Target
from resume_conformance.harness.planning.discovery import discover
from resume_conformance.harness.trials.runner import TrialRunner
from resume_conformance.harness.trials.settings import Settings
from resume_conformance.scenarios.catalog import SCENARIOS

# A chain that saves after each step. Each test replaces a part of it.
CHAIN = """
import fs from "node:fs";
import { failed, finished, parked, Unsupported } from "#resume-conformance";
class Chain {
  supports = ["typed-state"];
  start(run) { return this.advance(run, {}); }
  recover(run) { return this.advance(run, JSON.parse(fs.readFileSync(`${run.store}/s`))); }
  save(run, state) { fs.writeFileSync(`${run.store}/s`, JSON.stringify(state)); }
  async advance(run, state) {
    for (const { node } of run.links.filter(({ name }) => !state[`${name}_mark`])) {
      Object.assign(state, await run.step(node, state));
      this.save(run, { ...state });
    }
    return finished(state);
  }
}
"""
KILLED = "linear/kill-between-steps"


@pytest.fixture
def trial(node, tmp_path):
    def run(body, scenario=KILLED, head="export default class extends Chain"):
        (tmp_path / "adapter.mjs").write_text(f"{CHAIN}{head} {{ {body} }}")
        with TrialRunner(Settings(project=tmp_path)) as runner:
            return runner.run(Target("a/b", str(tmp_path / "adapter.mjs")), SCENARIOS[scenario])

    return run


def codes(trial):
    return {finding.code for finding in trial.findings}


def test_the_twin_of_the_reference_agent_passes(node):
    twin = discover(None).targets["reference/agent-js"]
    with TrialRunner(Settings()) as runner:
        for name in ("kill-after-reply", "conflicting-replies", "lagging-store", "cancelled"):
            assert set(runner.run(twin, SCENARIOS[f"agent/{name}"]).verdicts.values()) == {"pass"}


def test_without_the_mcp_packages_only_their_scenarios_are_unsupported(node, tmp_path):
    twin = discover(None).targets["reference/agent-js"]
    (zod := tmp_path / "node_modules" / "zod").mkdir(parents=True)
    (zod / "index.js").touch()
    with TrialRunner(Settings(project=tmp_path)) as runner:
        assert set(runner.run(twin, SCENARIOS["agent/approve"]).verdicts.values()) == {"pass"}
        trial = runner.run(twin, SCENARIOS["agent/mcp-approve"])
    assert set(trial.verdicts.values()) == {"unsupported"}
    assert set(trial.reasons.values()) == {"it needs @modelcontextprotocol/sdk from npm"}


def test_a_kill_waits_for_a_write_in_the_background(trial):
    late = "await new Promise((done) => setTimeout(done, 100)); super.save(run, state);"
    watched = trial(f"save(run, state) {{ run.writing('save', async () => {{ {late} }}); }}")
    assert set(watched.verdicts.values()) == {"pass"}


def test_a_kill_waits_for_a_thread_that_is_at_work(trial):
    hashing = "process.getBuiltinModule('crypto').pbkdf2('a', 'b', 200_000, 8, 'sha256', then)"
    busy = trial(f"save(run, state) {{ const then = () => super.save(run, state); {hashing}; }}")
    assert set(busy.verdicts.values()) == {"pass"}


def test_work_that_is_done_again_is_seen(trial):
    assert "step-repeated" in codes(trial("recover(run) { return this.start(run); }"))


def test_a_value_that_changes_its_type_is_seen(trial):
    assert codes(trial("", "values/datetime")) == {"value-changed"}
    assert trial("", "values/non-ascii").verdicts["CV"] == "pass"
    assert trial("", "values/tuple").verdicts["CV"] == "unsupported"


@pytest.mark.parametrize(
    "recover",
    [
        "throw new RangeError('no such run');",
        "return failed(new RangeError('no such run'));",
        "Promise.reject(new RangeError('no such run')); return new Promise(() => {});",
        "Promise.reject(new RangeError('no such run')); return finished({});",
        "fs.stat('.', () => { throw new RangeError('no such run'); }); return finished({});",
    ],
    ids=["thrown", "on record", "not awaited", "just before the end", "in a last write"],
)
def test_a_frameworks_error_is_a_refusal(trial, recover):
    (finding,) = trial(f"recover() {{ {recover} }}").findings
    assert finding.code == "refused"
    assert "RangeError: no such run" in finding.message


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("recover(run) { return run.nothing(); }", "is not a function (adapter.mjs, line 17)"),
        (
            "recover() { try { typo; } catch (cause) { throw new Error('x', { cause }); } }",
            "ReferenceError: typo is not defined",
        ),
        ("start() {}", "returned undefined. Return finished(state)"),
        ("start() { return parked([{ prompt: 'May I?' }]); }", "the text of run.prompt()"),
        ("start(run) { return run.step('prepare', {}); }", "run.step takes a step"),
        ("supports = ['flying'];", "unknown ability 'flying'"),
        ("supports = 'loop';", "a list of abilities"),
        ("start() { process.exit(3); }", "exit status 3"),
        ("(", "node --check"),
        ("recover() { return import('./absent.mjs'); }", "Cannot find module"),
    ],
)
def test_an_adapters_mistake_is_an_error_and_no_verdict(trial, body, words):
    found = trial(body)
    assert set(found.verdicts.values()) == {"error"}
    assert words in found.reasons["LV"]


def test_a_file_without_an_adapter_or_its_package_says_so(trial):
    assert "export default class" in trial("", head="export class Other").reasons["LV"]
    assert (
        "name that in the Target's `requires`" in trial("", head="import 'absent';").reasons["LV"]
    )


def test_an_adapter_gets_the_packages_of_the_project_and_not_those_beside_it(node, tmp_path):
    for place in ("project", "adapter"):
        (package := tmp_path / place / "node_modules" / "acme").mkdir(parents=True)
        (package / "package.json").write_text(json.dumps({"version": place, "type": "module"}))
        (package / "index.js").write_text(f"export default {place!r};")
    (file := tmp_path / "adapter" / "a.mjs").write_text(
        f"{CHAIN}import place from 'acme';"
        "export default class extends Chain { start() { throw new Unsupported(place); } }"
    )
    target = Target("a/b", str(file), requires=["npm:acme"])
    with TrialRunner(Settings(project=tmp_path / "project")) as runner:
        assert runner.run(target, SCENARIOS[KILLED]).reasons["LV"] == "project"
        assert runner.row(target).versions["acme"] == "project"
