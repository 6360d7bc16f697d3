"""What `bisect` prints."""

from collections.abc import Iterator, Sequence

from resume_conformance.harness.bisection.releases import Release
from resume_conformance.harness.bisection.search import Skipped, Tested
from resume_conformance.reports.compare import explanations
from resume_conformance.reports.text import counted


def verdicts(tested: Tested) -> str:
    return ", ".join(f"{name} {verdict}" for name, verdict in tested.verdicts.items())


def opening(releases: Sequence[Release]) -> Iterator[str]:
    first, last = releases[0], releases[-1]
    yield f"{counted(len(releases), 'release')} from {first} to {last.version}."
    if undated := [release for release in releases if not release.day]:
        yield (
            f"The package index gives no upload date for {len(undated)} of them. Those get the "
            "newest dependencies that fit, not the ones of their own day."
        )


def progress(result: Tested | Skipped) -> str:
    release = result.release
    name = f"  {release.version} ({release.day})" if release.day else f"  {release.version}"
    if isinstance(result, Skipped):
        return f"{name}: skipped, because {result.reason}"
    trial = result.trial
    varied = f" ({trial.failed_tries} of {trial.tries} tries failed)" if trial.intermittent else ""
    return f"{name}: {verdicts(result)}{varied}"


def conclusion(
    before: Tested, after: Tested, last: Tested, skipped: Sequence[Release]
) -> Iterator[str]:
    """`last` is the newer of the two releases that the user gave."""
    old, new = before.release, after.release
    if skipped:
        yield f"Skipped: {', '.join(str(release.version) for release in skipped)}."
    if after.verdicts != last.verdicts:
        yield f"It changes again later. To find where, bisect {new.pin} {last.release.pin}."
    yield f"The verdict changed between {old} and {new}:"
    changed = [name for name, verdict in before.verdicts.items() if after.verdicts[name] != verdict]
    for name in changed:
        was, now = before.verdicts[name], after.verdicts[name]
        better = now == "pass" or was == "fail"
        way = "worse" if was == "pass" or now == "fail" else "better" if better else "neither"
        yield f"  {name} {was} -> {now} ({way})"
    for tested in (before, after):
        yield from (
            f"  {tested.release.version}: {why}" for why in explanations(tested.trial, changed)
        )
    if between := [str(r.version) for r in skipped if old.version < r.version < new.version]:
        yield f"The change may have come in a release that was skipped: {', '.join(between)}."
    moved = [
        f"{name} {before.packages.get(name, 'absent')} -> {after.packages.get(name, 'absent')}"
        for name in sorted({*before.packages, *after.packages} - {old.name})
        if before.packages.get(name) != after.packages.get(name)
    ]
    if moved:
        yield f"These moved at the same step, and may be the cause: {', '.join(moved)}."
    else:
        yield "No other package moved at that step."
    yield "To see it:"
    yield from (f"  {tested.trial.rerun}" for tested in (before, after))
