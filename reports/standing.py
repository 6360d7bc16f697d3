"""What a row comes to, without its histories. The published answers are kept in this form, so a
row that ran here and one that did not are shown by the same code."""

from collections.abc import Sequence

from msgspec import Struct

from resume_conformance.reports.digest import Violation, violations_of
from resume_conformance.reports.harm import harm_of, rank
from resume_conformance.reports.matrix import Row, remark_on
from resume_conformance.reports.questions import Answer, Asked, Kind, answers_of
from resume_conformance.reports.results import Cause, Harm, Property, Verdict
from resume_conformance.reports.text import main_version


class Said(Struct, frozen=True, omit_defaults=True):
    """The answer to the question about `harm`."""

    harm: Harm
    kind: Kind
    condition: str
    headline: str
    sentence: str
    asked: Asked
    by_design: bool = False

    @property
    def harmless(self) -> bool:
        return self.kind in ("no", "keys")


class Problem(Struct, frozen=True, omit_defaults=True):
    """One cause on one target. `message`, `marks` and `rerun` are those of the first scenario,
    which shows the first and worst of its `harms`."""

    cause: Cause
    harms: tuple[Harm, ...]
    properties: tuple[Property, ...]
    message: str
    scenarios: tuple[str, ...]
    rerun: str
    marks: tuple[str, ...] = ()

    @property
    def harm(self) -> Harm:
        return self.harms[0]


class Standing(Struct, frozen=True, omit_defaults=True):
    """`published` is the day of the run, if it is the project's and not the user's. `not_run`
    counts the scenarios that the published row has and the user's run left out."""

    id: str
    summary: str
    versions: dict[str, str]
    answers: tuple[Said, ...]
    problems: tuple[Problem, ...]
    verdicts: dict[str, dict[Property, Verdict]]
    calls: dict[str, str] = {}
    user_must: tuple[str, ...] = ()
    workaround_for: str = ""
    published: str = ""
    not_run: int = 0

    @property
    def remark(self) -> str:
        return remark_on(self.id, self.workaround_for)

    @property
    def label(self) -> str:
        return f"{self.id} ({self.remark})" if self.remark else self.id

    @property
    def harmless(self) -> bool:
        """Whether all of its scenarios ran, and all three answers are no."""
        return not self.not_run and all(answer.harmless for answer in self.answers)

    @property
    def tried(self) -> Asked:
        """Every trial judges whether the run is lost, so that answer counts them all."""
        return next(answer.asked for answer in self.answers if answer.harm == "lost")

    @property
    def caveat(self) -> str:
        if self.published:
            return f"not run here: published on {self.published}, for {main_version(self.versions)}"
        return f"{self.not_run} of its scenarios did not run here" if self.not_run else ""


def standings_of(rows: Sequence[Row]) -> list[Standing]:
    answers = answers_of(rows)
    return [_standing(row, answers[row.target.id]) for row in rows]


def problem_of(violation: Violation) -> Problem:
    scenarios = (trial.scenario for trial in (violation.trial, *violation.trials))
    return Problem(
        violation.cause,
        tuple(sorted({harm_of(*found) for found in violation.found}, key=rank)),
        tuple(violation.properties),
        violation.finding.message,
        tuple(dict.fromkeys(scenarios)),
        violation.trial.rerun,
        tuple(violation.own_marks),
    )


def _standing(row: Row, answers: list[Answer]) -> Standing:
    target = row.target
    return Standing(
        target.id,
        target.summary,
        target.versions,
        tuple(
            Said(a.question.harm, a.kind, a.condition, a.headline, a.sentence, a.asked, a.by_design)
            for a in answers
        ),
        tuple(map(problem_of, violations_of(row.trials, [target]))),
        {trial.scenario: trial.verdicts for trial in row.trials},
        target.calls,
        target.user_must,
        target.workaround_for,
    )
