"""The three questions that people bring to a report, answered for each row from its trials."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

from resume_conformance.reports.digest import cause_of, stopped_by
from resume_conformance.reports.harm import harm_of, unjudged_doubles
from resume_conformance.reports.matrix import Row, unpinned
from resume_conformance.reports.results import Cause, Harm, Property, Trial
from resume_conformance.reports.service_log import request_fates
from resume_conformance.reports.text import counted
from resume_conformance.reports.triggers import TRIGGERS, last_trigger, rarity, trigger_of

Kind: TypeAlias = Literal["yes", "keys", "no", "unjudged"]
# With this share of its trials unjudged, a row has shown too little for a "no".
TOO_MANY_UNJUDGED = 1 / 3
_WHY_UNJUDGED = {
    "run lost": "the run is lost first",
    "errors": "the suite or the adapter had errors",
    "unclear": "the trials gave no chance to judge",
    "no API": "the framework has no API for it",
    "not run": "no trial that tests it was run",
}


@dataclass(frozen=True, slots=True)
class Question:
    """A finding with this `harm` means yes. A trial that passes `property` counts toward no."""

    harm: Harm
    text: str
    property: Property


QUESTIONS = (
    Question("twice", "Can it charge twice?", "EO"),
    Question("unapproved", "Can it act without approval?", "CO"),
    Question("lost", "Can it lose a run?", "LV"),
)


class Asked(NamedTuple):
    """The trials that test a question's property. The `untried` are the unsupported ones."""

    judged: int = 0
    unjudged: int = 0
    untried: int = 0

    def __str__(self) -> str:
        return f"{self.judged} of {counted(sum(self), 'trial')}"


@dataclass(frozen=True, slots=True)
class Answer:
    """`condition` is a key of TRIGGERS for a yes, and says why for `unjudged`. `trials` show it.

    `then` is a second fault that it took in each of the trials with that condition.
    `workarounds` are the targets that prove a workaround for every cause of a yes.
    """

    question: Question
    kind: Kind
    condition: str = ""
    trials: tuple[Trial, ...] = ()
    by_design: bool = False
    workarounds: tuple[str, ...] = ()
    detail: str = ""
    then: str = ""
    asked: Asked = Asked()  # noqa: RUF009

    @property
    def brief(self) -> str:
        """For a narrow column."""
        trigger = {"": "", "no fault": " with no fault"}.get(
            self.condition, f" on {self.condition}"
        )
        return {
            "yes": f"YES{trigger}",
            "keys": "if keys are ignored",
            "no": "no",
            "unjudged": f"not judged: {self.condition}",
        }[self.kind]

    @property
    def headline(self) -> str:
        if self.kind == "yes":
            then = self.then and f" and then {TRIGGERS[self.then].partition(' ')[2]}"
            return ", ".join(filter(None, ["Yes", TRIGGERS[self.condition]])) + then
        if self.kind == "unjudged":
            return f"Could not be judged: {_WHY_UNJUDGED[self.condition]}"
        return "No, unless the service ignores idempotency keys" if self.kind == "keys" else "No"

    @property
    def sentence(self) -> str:
        parts = [self.headline + (", by design" if self.by_design else ""), self.detail]
        if self.workarounds:
            parts.append(f"Each cause has a workaround, proved by {', '.join(self.workarounds)}")
        return " ".join(f"{part.rstrip('.')}." for part in parts if part)


def answers_of(rows: Sequence[Row]) -> dict[str, list[Answer]]:
    """By target, in the order of QUESTIONS."""
    harmed = {
        (row.target.id, question): [t for t in row.trials if _evidence(t, question.harm)]
        for row in rows
        for question in QUESTIONS
    }
    # A workaround that did the same harm in this very report has proved nothing.
    failing = {(unpinned(target), question) for (target, question), ts in harmed.items() if ts}
    return {
        row.target.id: [
            replace(
                _yes(row, question, trials, failing)
                if (trials := harmed[row.target.id, question])
                else _not_seen(row, question),
                asked=_asked(row, question),
            )
            for question in QUESTIONS
        ]
        for row in rows
    }


def _asked(row: Row, question: Question) -> Asked:
    given = Counter(trial.verdicts.get(question.property) for trial in row.trials)
    return Asked(
        given["pass"] + given["fail"], given["unknown"] + given["error"], given["unsupported"]
    )


def _evidence(trial: Trial, harm: Harm) -> list[int]:
    """The last event of each instance of this harm."""
    findings = (finding for finding in trial.findings if harm_of(finding, trial) == harm)
    found = [max(finding.events, default=len(trial.history)) for finding in findings]
    if harm == "twice":
        found += (again.seq for _, again in unjudged_doubles(trial))
    return found


def _yes(
    row: Row, question: Question, trials: list[Trial], failing: set[tuple[str, Question]]
) -> Answer:
    harmed_at = {trial.scenario: min(_evidence(trial, question.harm)) for trial in trials}
    triggers = {trial.scenario: trigger_of(trial, harmed_at[trial.scenario]) for trial in trials}
    trigger = min(triggers.values(), key=rarity)
    last = {
        last_trigger(t, harmed_at[t.scenario]) for t in trials if triggers[t.scenario] == trigger
    }
    causes: list[tuple[Cause, str]] = [
        (cause_of(finding, row.target), triggers[trial.scenario])
        for trial in trials
        for finding in trial.findings
        if harm_of(finding, trial) == question.harm
    ]
    announced = [bool(cause.announced) for cause, its_trigger in causes if its_trigger == trigger]
    workarounds = dict.fromkeys(cause.workaround for cause, _ in causes)
    proved = all(name and (name, question) not in failing for name in workarounds)
    rarer = sum(other != trigger for other in triggers.values())
    return Answer(
        question,
        "yes",
        trigger,
        tuple(trials),
        by_design=bool(announced) and all(announced),
        workarounds=tuple(workarounds) if proved else (),
        detail=f"Seen in {counted(len(trials), 'trial')}"
        + (f", {rarer} of them with a rarer fault" if rarer else ""),
        then="" if trigger in last else min(last, key=rarity),
    )


def _not_seen(row: Row, question: Question) -> Answer:
    name = question.property
    asked = [trial for trial in row.trials if name in trial.verdicts]
    unjudged = [trial for trial in asked if trial.verdicts[name] in ("unknown", "error")]
    judged = [trial for trial in asked if trial.verdicts[name] in ("pass", "fail")]
    if unjudged and len(unjudged) >= TOO_MANY_UNJUDGED * (len(judged) + len(unjudged)):
        whys = Counter(_why_unjudged(row, trial, name) for trial in unjudged)
        [((why, title), _)] = whys.most_common(1)
        detail = f"{len(unjudged)} of {len(judged) + len(unjudged)} trials have no verdict on it"
        return Answer(
            question, "unjudged", why, tuple(unjudged), detail=f"{detail}. {title}".strip()
        )
    if not any(map(_had_a_fault, judged)):
        refused = tuple(trial for trial in asked if trial.verdicts[name] == "unsupported")
        if refused and not judged:
            reason = refused[0].reasons.get(name, "")
            return Answer(question, "unjudged", "no API", refused, detail=_capital(reason))
        return Answer(question, "unjudged", "not run")
    detail = f"Not seen in {counted(len(judged), 'trial')}"
    detail += f"; {len(unjudged)} more could not be judged" if unjudged else ""
    if untried := _asked(row, question).untried:
        detail += f"; {untried} more never tried, for lack of an API"
    if question.harm == "twice" and (repeats := tuple(filter(_relies_on_a_key, row.trials))):
        detail += f". In {counted(len(repeats), 'trial')}, only the key stopped a repeated request"
        return Answer(question, "keys", trials=repeats, detail=detail)
    return Answer(question, "no", detail=detail)


def _why_unjudged(row: Row, trial: Trial, name: Property) -> tuple[str, str]:
    if trial.verdicts[name] == "error":
        return "errors", ""
    if finding := stopped_by(trial):
        return "run lost", f"The usual cause: {cause_of(finding, row.target).title}"
    return "unclear", ""


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _had_a_fault(trial: Trial) -> bool:
    """A run that nothing disturbed, in one process, says nothing about resuming."""
    kinds = Counter(event.kind for event in trial.history)
    return not kinds or kinds["kill"] + kinds["fault"] > 0 or kinds["spawn"] > 1


def _relies_on_a_key(trial: Trial) -> bool:
    if any(harm_of(finding, trial) == "repeated-request" for finding in trial.findings):
        return True
    return "deduplicated" in request_fates(trial.history).values()
