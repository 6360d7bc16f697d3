import pytest
from support import command

from resume_conformance.adapters.reference.targets import resume_conformance_targets
from resume_conformance.harness.explore.search import Search, examples
from resume_conformance.harness.trials.runner import TrialRunner
from resume_conformance.harness.trials.settings import Settings
from resume_conformance.scenarios.abilities import ABILITIES

TARGETS = {target.id: target for target in resume_conformance_targets()}


@pytest.fixture(scope="module")
def runner():
    with TrialRunner(Settings()) as runner:
        yield runner


@pytest.fixture(scope="module")
def drawn():
    return examples(list(ABILITIES), 200, 1)


def findings(runner, target, scenarios):
    search = Search(lambda scenario: runner.run(TARGETS[target], scenario))
    return (found for scenario in scenarios for found in search.examine(scenario))


def test_the_reference_has_no_violation_and_no_error(runner, drawn):
    assert list(findings(runner, "reference/sqlite", drawn[:100])) == []


@pytest.mark.parametrize(
    ("control", "name"),
    [
        ("prefix-replay", "PC"),
        ("effect-replay", "EO"),
        ("fork-ignore", "FD"),
        ("invalid-persist", "CV"),
        ("double-consume", "CO"),
        ("nondeterministic", "RD"),
    ],
)
def test_each_controls_fault_is_found_and_shrunk(runner, drawn, control, name):
    found = findings(runner, f"control/{control}", drawn)
    least = next(f.scenario for f in found if f.finding.property == name)
    assert len(least.workflow.steps) <= 4
    assert len(least.faults) <= 2


def test_a_seed_repeats_its_files_and_they_replay(tmp_path):
    saved = []
    for out, hash_seed in (("one", "1"), ("two", "2")):
        words = ["--target", "control/effect-replay", "--examples", 27, "--seed", 7, "--out", out]
        done = command("explore", *words, cwd=tmp_path, env={"PYTHONHASHSEED": hash_seed})
        assert done.returncode == 1
        saved.append({p.name: p.read_text() for p in (tmp_path / out / "found").iterdir()})
    assert saved[0] == saved[1]
    assert {name[:2] for name in saved[0]} >= {"pc", "eo"}, "one violation masks no other"
    file = f"one/found/{min(saved[0])}"
    assert (
        command("replay", file, "--target", "control/effect-replay", cwd=tmp_path).returncode == 1
    )
    assert command("replay", file, "--target", "reference", cwd=tmp_path).returncode == 0
