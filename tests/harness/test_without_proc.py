from resume_conformance.adapters.reference.targets import resume_conformance_targets
from resume_conformance.harness.processes import child
from resume_conformance.harness.trials import runner
from resume_conformance.harness.trials.settings import Settings
from resume_conformance.scenarios.catalog import SCENARIOS


def test_a_quiet_period_stands_in_for_settling_and_the_report_says_so(monkeypatch):
    for module in (child, runner):
        monkeypatch.setattr(module, "CAN_SEE_THREADS", False)
    monkeypatch.setattr(child, "sleeping_threads", None)
    reference, replaying, *_ = resume_conformance_targets()
    scenario = SCENARIOS["linear/kill-during-call"]
    with runner.TrialRunner(Settings()) as the_runner:
        assert the_runner.run(reference, scenario).verdicts["EO"] == "pass"
        assert the_runner.run(replaying, scenario).verdicts["EO"] == "fail"
        assert "quiet period" in the_runner.row(reference).notes[0]
