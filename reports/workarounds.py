"""What a workaround changes: its row beside that of the target to which it is applied."""

from collections.abc import Iterator

from msgspec.structs import replace

from resume_conformance.reports.results import Property, Results, TargetResult, Trial
from resume_conformance.reports.text import counted


def with_workaround_notes(results: Results) -> Results:
    """Each workaround's row gets notes on the failures that it removes, leaves and adds."""
    rows = (replace(row, notes=(*row.notes, *_notes(results, row))) for row in results.targets)
    return replace(results, targets=tuple(rows))


def _notes(results: Results, row: TargetResult) -> Iterator[str]:
    if not row.workaround_for:
        return
    without = {t.scenario: t for t in results.trials if t.target == row.workaround_for}
    pairs = [
        (without[trial.scenario], trial)
        for trial in results.trials
        if trial.target == row.id and trial.scenario in without
    ]
    if not pairs:
        yield f"To see which failures it removes, add --target {row.workaround_for}."
        return
    groups: dict[str, list[str]] = {"removes": [], "leaves": [], "cannot judge": [], "adds": []}
    for before, after in pairs:
        if failed := _failed(before):
            now = {after.verdicts.get(name) for name in failed}
            change = "removes" if now == {"pass"} else "leaves" if "fail" in now else "cannot judge"
            groups[change].append(after.scenario)
        if _failed(after) - failed:
            groups["adds"].append(after.scenario)
    for change, scenarios in groups.items():
        count = counted(len(scenarios), "failing trial")
        if scenarios:
            yield f"Beside {row.workaround_for}, it {change} {count}: {', '.join(scenarios)}."
        elif change in ("removes", "adds"):
            yield f"Beside {row.workaround_for}, it {change} no failure."


def _failed(trial: Trial) -> set[Property]:
    return {name for name, verdict in trial.verdicts.items() if verdict == "fail"}
