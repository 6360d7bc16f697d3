"""From what the worker said to results: a trial for each unfinished thread."""

from collections import Counter
from collections.abc import Callable, Sequence
from hashlib import blake2b

from resume_conformance.harness.parked.check import Gathered, Request
from resume_conformance.harness.recording.publish import results_of
from resume_conformance.harness.recording.redact import Redactor
from resume_conformance.reports.codes.parked import PARKED_CODES
from resume_conformance.reports.results import Cause, Finding, Results, TargetResult, Trial, Verdict
from resume_conformance.reports.text import counted
from resume_conformance.reports.threads import PREFIX

_WORDS: dict[Verdict, str] = {
    "pass": "It resumes.",
    "fail": "It is stranded.",
    "unknown": "It could not be judged.",
}


def results_from(
    gathered: Gathered,
    request: Request,
    framework: str,
    rerun: Callable[[str], str],
    hide: Redactor,
) -> Results:
    opened, target = gathered.opened, f"parked/{framework}"
    assert opened
    trials = []
    for thread, found in gathered.threads.items():
        obstacles = [(code, hide(text)) for code, text in found]
        if (shown := hide(thread)) == thread:
            trials.append(_trial(target, thread, obstacles, rerun(thread)))
        else:
            # Two ids may differ only in what is hidden.
            trials.append(_trial(target, f"{shown}#{hide.digest(thread)}", obstacles, ""))
    causes = {f.cause: Cause(f.cause, f.message, f.advice) for t in trials for f in t.findings}
    notes = [_totals(gathered, trials)]
    notes += [f"It stopped early. {hide(gathered.error)}"] if gathered.error else []
    notes += [
        f"The guard refused a connection to {hide(address)} while the graph was loaded."
        for address in sorted(gathered.refused)
    ]
    left_out = gathered.scanned.seen - gathered.scanned.selected
    row = TargetResult(
        target,
        opened.versions,
        summary=hide(f"{request.graph} on the threads in {opened.store}"),
        notes=tuple(notes),
        causes=tuple(causes.values()),
        checked=tuple(opened.checked),
        not_checked=tuple(opened.not_checked),
        left_out=(f"{counted(left_out, 'thread')}, by --thread",) if left_out else (),
    )
    return results_of([row], trials, complete=not gathered.error)


def _trial(target: str, thread: str, obstacles: Sequence[tuple[str, str]], rerun: str) -> Trial:
    findings = tuple(_finding(code, text) for code, text in obstacles if code != "unknown")
    doubts = [text for code, text in obstacles if code == "unknown"]
    verdict: Verdict = "fail" if findings else "unknown" if doubts else "pass"
    return Trial(
        target,
        PREFIX + thread,
        {"LV": verdict},
        findings,
        reasons={"LV": " ".join(doubts)} if verdict == "unknown" else {},
        notes=tuple(doubts) if findings else (),
        summary=_WORDS[verdict],
        rerun=rerun,
    )


def _finding(code: str, text: str) -> Finding:
    row = PARKED_CODES[code]
    cause = f"{code}-{blake2b(text.encode(errors='replace'), digest_size=4).hexdigest()}"
    return Finding(row.property, code, text, advice=row.advice, cause=cause, harm=row.harm)


def _totals(gathered: Gathered, trials: Sequence[Trial]) -> str:
    verdicts = Counter(trial.verdicts["LV"] for trial in trials)
    return (
        f"Threads: {gathered.scanned.selected:,} read, {len(trials):,} unfinished. Of those, "
        f"{verdicts['pass']:,} resume, {verdicts['fail']:,} stranded, "
        f"{verdicts['unknown']:,} unknown."
    )
