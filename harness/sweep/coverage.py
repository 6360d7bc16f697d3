"""Says in two sentences what a sweep checked, and what it did not."""

from collections.abc import Mapping, Sequence

from resume_conformance.harness.checkers.sweep.trace import SweepTrace
from resume_conformance.harness.sweep.points import MAX_WRITES, Point
from resume_conformance.harness.sweep.program import Program
from resume_conformance.harness.worker.program.syscalls import kernel_can_stop
from resume_conformance.reports.digest import verdict_of
from resume_conformance.reports.history import Wrote
from resume_conformance.reports.results import Trial
from resume_conformance.reports.text import counted

_ANSWERS = {
    "duplicate": "a repeated answer",
    "stale": "an answer that comes late",
    "race": "racing answers",
    "parked": "a kill while parked",
}
_THOROUGH = "lost responses, errors and kills at its own writes were not tried (add --thorough)"


def coverage(
    program: Program,
    points: Sequence[Point],
    trials: Mapping[str, Trial],
    clean_runs: Sequence[SweepTrace],
) -> list[str]:
    ran = [point for point in points if point.id in trials]
    if not ran:
        return []
    tested = [point for point in ran if verdict_of(trials[point.id]) in ("pass", "fail")]
    missed = [counted(len(ran) - len(tested), "untested point")] * (len(ran) > len(tested))
    if left := len(points) - len(ran):
        missed.append(f"{counted(left, 'point')} that the sweep did not reach")
    checked = _checked(program, tested) or ["nothing"]
    return [
        f"Checked: {_joined(checked)}.",
        f"Not checked: {_joined(missed + _unchecked(program, clean_runs))}.",
    ]


def _checked(program: Program, points: Sequence[Point]) -> list[str]:
    kills = {(p.call, p.index) for p in points if p.call and p.fault in ("before", "after")}
    errors = {(p.call, p.index) for p in points if p.call and p.fault not in ("before", "after")}
    writes = {(point.rejects, point.write) for point in points if point.write}
    found = {
        f"kills at {counted(len(kills), 'call')}": kills,
        f"lost responses and errors at {counted(len(errors), 'call')}": errors,
        f"kills at {counted(len(writes), 'write')}": writes,
        **{words: any(p.fault == fault for p in points) for fault, words in _ANSWERS.items()},
        'the answer "no"': any(point.rejects for point in points),
        "your --verify after each run": points and "verify" in program.parts,
    }
    return [words for words, done in found.items() if done]


def _unchecked(program: Program, clean_runs: Sequence[SweepTrace]) -> list[str]:
    options, parts = program.options, program.parts
    says_what_is_right = "verify" in parts or any(r.times is not None for r in options.route)
    writes = max(len(run.of(Wrote)) for run in clean_runs)
    hashed = any(effect.key_is_digest for effect in clean_runs[0].effects)
    found = {
        "whether a hashed key changes with the minute": hashed and not options.thorough,
        "the points that --point leaves out": options.point,
        "whether the clean run is right (add times or --verify)": not says_what_is_right,
        'the answer "no" (add --reject)': program.replies and "reject" not in parts,
        "what children do after their command has ended": options.ignore_children,
        f"{writes - MAX_WRITES} of its {writes} writes, which were sampled": writes > MAX_WRITES,
        "writes to files, at which this system cannot stop it": options.thorough
        and not kernel_can_stop(),
        "commits to a database server (add --store)": options.thorough and not options.store,
        "two faults in one run": options.thorough,
        _THOROUGH: not options.thorough,
    }
    return [words for words, applies in found.items() if applies]


def _joined(parts: Sequence[str]) -> str:
    return "; ".join(parts)
