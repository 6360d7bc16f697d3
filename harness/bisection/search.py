"""The binary search over releases, around those that cannot be tested."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from resume_conformance.harness.bisection.releases import Release
from resume_conformance.reports.results import Property, TargetResult, Trial, Verdict, worst


@dataclass(frozen=True)
class Tested:
    """`packages` has the version of everything in the release's environment."""

    release: Release
    trial: Trial
    row: TargetResult
    packages: dict[str, str]

    @property
    def verdicts(self) -> dict[Property, Verdict]:
        """Each property's worst over all tries, so that a race counts if it shows at all."""
        tries = self.trial.varied or [self.trial.shown()]
        return {name: worst(t.verdicts[name] for t in tries) for name in self.trial.verdicts}


@dataclass(frozen=True)
class Skipped:
    release: Release
    reason: str


def neighbours(
    releases: Sequence[Release],
    old: Tested,
    new: Tested,
    test: Callable[[Release], Tested | Skipped],
) -> tuple[Tested, Tested]:
    """One with `old`'s verdicts and one without, with no release between that can be tested."""
    left = list(releases[1:-1])
    while left:
        middle = len(left) // 2
        result = test(left[middle])
        if isinstance(result, Skipped):
            del left[middle]
        elif result.verdicts == old.verdicts:
            old, left = result, left[middle + 1 :]
        else:
            new, left = result, left[:middle]
    return old, new
