"""`--against`: which faults are a target's own, and which it shares with another."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby

from resume_conformance.reports.compare import explanations
from resume_conformance.reports.digest import trial_marks
from resume_conformance.reports.errors import InputError, suggest
from resume_conformance.reports.matrix import INCOMPLETE
from resume_conformance.reports.results import Property, Results, Trial, Verdict
from resume_conformance.reports.text import counted, printable


@dataclass(frozen=True, slots=True)
class Fault:
    """A property that did not hold in `trial`. `theirs` is None if the other did not judge it."""

    trial: Trial
    property: Property
    theirs: Verdict | None
    verdict: Verdict
    other: str


@dataclass(frozen=True, slots=True)
class Split:
    """`undecided` holds what an `error` on either side keeps from being compared.

    `trials` counts those that were compared, and so none of the `unsupported` ones.
    """

    other: str
    yours: tuple[Fault, ...]
    shared: tuple[Fault, ...]
    undecided: tuple[Fault, ...]
    trials: int
    complete: bool
    unsupported: int = 0

    @property
    def failed(self) -> bool:
        ran = self.trials + self.unsupported
        return bool(self.yours or self.undecided or not self.complete or not ran)


def split(results: Results, other_target_id: str, counterparts: Mapping[str, str] = {}) -> Split:
    """Compare every other target with that one, by scenario and property.

    A `fail` is yours unless the other fails too. So is an `unknown` where the other passes, or
    refusing to recover would look safe. Your `unsupported` never counts. A target in
    `counterparts` is compared with the one that is named there instead.
    """
    known = [target.id for target in results.targets]
    if other_target_id not in known and results.complete:
        raise InputError(
            printable(f"{other_target_id} was not run. {suggest(other_target_id, known)}")
        )
    others = {other_target_id, *counterparts.values()}
    theirs = {(t.target, t.scenario): t.verdicts for t in results.trials if t.target in others}
    trials = [trial for trial in results.trials if trial.target not in others]
    yours, shared, undecided = [], [], []
    for trial in sorted(trials, key=lambda trial: trial.target):
        other = counterparts.get(trial.target, other_target_id)
        for name, verdict in trial.verdicts.items():
            fault = Fault(
                trial, name, theirs.get((other, trial.scenario), {}).get(name), verdict, other
            )
            match verdict, fault.theirs:
                case ("error", _) | ("fail" | "unknown", "error"):
                    undecided.append(fault)
                case "fail", "fail":
                    shared.append(fault)
                case ("fail", _) | ("unknown", "pass"):
                    yours.append(fault)
    unsupported = sum(set(trial.verdicts.values()) == {"unsupported"} for trial in trials)
    return Split(
        other_target_id,
        tuple(yours),
        tuple(shared),
        tuple(undecided),
        len(trials) - unsupported,
        results.complete,
        unsupported,
    )


def describe(split: Split) -> str:
    return f"{findings(split)}\n{conclusion(split)}"


def findings(split: Split) -> str:
    lines = ["Yours:", *_listing(_telling(split.yours), advise=True), ""]
    lines += [f"Shared with {split.other}:", *_listing(split.shared), ""]
    if split.undecided:
        lines += ["Not compared, because of an error:", *_listing(split.undecided), ""]
    return "\n".join(map(printable, lines))


def _telling(faults: tuple[Fault, ...]) -> tuple[Fault, ...]:
    """An `unknown` only follows from a `fail` of the same trial, and adds nothing to it."""
    failing = {(f.trial.target, f.trial.scenario) for f in faults if f.verdict == "fail"}
    return tuple(
        fault
        for fault in faults
        if fault.verdict == "fail" or (fault.trial.target, fault.trial.scenario) not in failing
    )


def _listing(faults: tuple[Fault, ...], advise: bool = False) -> list[str]:
    """Each kind of fault once for each target. A shared one is explained only the first time."""
    lines, told = [], set()
    for target, of_target in groupby(faults, lambda fault: fault.trial.target):
        lines.append(f"  {target}")
        kinds: dict[tuple[str, ...], list[Fault]] = {}
        for fault in of_target:
            kinds.setdefault(_kind(fault), []).append(fault)
        for kind, (first, *others) in kinds.items():
            trial, name = first.trial, first.property
            marks = [f"{first.other}: {first.theirs or 'not run'}", *trial_marks(trial)]
            if others:
                marks.append(f"also in {counted(len(others), 'more trial')}")
            lines.append(f"    {trial.scenario}: {name} {first.verdict} ({'; '.join(marks)})")
            if kind in told and not advise:
                continue
            told.add(kind)
            advice = (f.advice for f in trial.findings if advise and f.property == name)
            said = (*explanations(trial, [name]), *dict.fromkeys(advice), trial.rerun)
            lines += (f"      {line}" for line in said if line)
    return lines or ["  nothing"]


def _kind(fault: Fault) -> tuple[str, ...]:
    trial, name = fault.trial, fault.property
    codes = sorted({finding.code for finding in trial.findings if finding.property == name})
    return (name, *codes) if codes else (fault.verdict, trial.reasons.get(name, name))


def conclusion(split: Split) -> str:
    left_out = counted(split.unsupported, "unsupported trial")
    return printable(_verdict(split) + (f" Not compared: {left_out}." if split.unsupported else ""))


def _verdict(split: Split) -> str:
    if not split.complete:
        return f"The gate fails. {INCOMPLETE}"
    if not split.trials + split.unsupported:
        return f"The gate fails: no target was run besides {split.other}."
    if split.yours:
        worse = len({(fault.trial.target, fault.trial.scenario) for fault in split.yours})
        return f"The gate fails: worse than {split.other} in {counted(worse, 'trial')}."
    if split.undecided:
        return "The gate fails: some trials could not be compared."
    if not split.trials:
        return f"Nothing was compared with {split.other}, so the gate has checked nothing."
    return f"The gate passes: no worse than {split.other} in {counted(split.trials, 'trial')}."
