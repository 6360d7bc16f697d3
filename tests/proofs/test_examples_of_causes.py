"""The command that docs/findings.md gives for a cause shows that cause."""

import pytest
from support import marks_for, trial_of

from resume_conformance.harness.planning.discovery import discover
from resume_conformance.harness.trials.runner import TrialRunner
from resume_conformance.harness.trials.settings import Settings

EXAMPLES = {}
for each in discover(None).targets.values():
    for cause in each.known:
        if cause.example and not each.workaround_for:
            EXAMPLES.setdefault(cause.id, (each, cause))
# A few causes are races, which one try can miss.
TRIES = 4


@pytest.fixture(scope="module")
def runner():
    with TrialRunner(Settings()) as runner:
        yield runner


@pytest.mark.parametrize(
    ("target", "known"),
    [pytest.param(*pair, id=id_, marks=marks_for(id_)) for id_, pair in EXAMPLES.items()],
)
def test_the_example_shows_its_cause(runner, target, known):
    trials = (trial_of(runner, target, known.example) for _ in range(TRIES))
    assert any(finding.cause == known.id for trial in trials for finding in trial.findings)
