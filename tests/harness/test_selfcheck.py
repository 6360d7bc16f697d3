import argparse

from support import command

from resume_conformance.adapters.reference.targets import CONTROLS, Control
from resume_conformance.harness.cli import selfcheck
from resume_conformance.harness.trials.runner import TrialRunner
from resume_conformance.harness.trials.settings import Settings
from resume_conformance.reports.codes import TRIAL_CODES
from resume_conformance.scenarios.catalog import SCENARIOS


def test_the_reference_passes_and_every_control_fails(tmp_path):
    done = command("selfcheck", cwd=tmp_path)
    assert done.returncode == 0, done.stdout
    assert done.stdout.count("ok ") == len(CONTROLS) + 2


def test_a_control_that_does_not_trip_fails_the_selfcheck(monkeypatch, capsys):
    reference, control, *_ = selfcheck.resume_conformance_targets()
    blunt = Control("prefix-replay", "", {"linear/clean": ("PC step-repeated",)})
    monkeypatch.setattr(selfcheck, "resume_conformance_targets", lambda: [reference, control])
    monkeypatch.setattr(selfcheck, "CONTROLS", [blunt])
    monkeypatch.setattr(selfcheck, "SCENARIOS", {"linear/clean": SCENARIOS["linear/clean"]})
    assert selfcheck.main(argparse.Namespace(isolation=None)) == 1
    assert "expected PC step-repeated, and got a pass" in capsys.readouterr().out


def test_every_rule_has_a_control():
    tripped = {f.split()[1] for c in CONTROLS for found in c.trips.values() for f in found}
    assert tripped == set(TRIAL_CODES)


def test_every_kind_of_fault_has_a_control():
    """Where no control lists a scenario with the fault, all of them are tried on it."""

    def kinds(scenarios):
        return {(f.kind, f.then) for id_ in scenarios for f in SCENARIOS[id_].faults}

    tripped = kinds(id_ for control in CONTROLS for id_ in control.trips)
    controls = [t for t in selfcheck.resume_conformance_targets() if t.framework == "control"]
    with TrialRunner(Settings()) as runner:
        for id_, scenario in SCENARIOS.items():
            if kinds([id_]) - tripped and any(runner.run(c, scenario).findings for c in controls):
                tripped |= kinds([id_])
    assert tripped == kinds(SCENARIOS)


def test_a_local_lock_fails_only_when_racers_share_no_folder():
    targets = {control.name: control.target for control in CONTROLS}
    with TrialRunner(Settings()) as runner:
        for name, shape in (("locks-locally", "approval"), ("agent-locks-locally", "agent")):
            trial = runner.run(targets[name], SCENARIOS[f"{shape}/racing-replies-2"])
            assert set(trial.verdicts.values()) == {"pass"}
