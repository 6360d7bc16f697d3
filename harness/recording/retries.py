"""When a trial is tried again, and how its tries become one result."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from resume_conformance.reports.baseline import Baseline
from resume_conformance.reports.changes import WORSE_SHARE, WORSE_TRIES, trial_changes
from resume_conformance.reports.results import WORST_FIRST, Trial
from resume_conformance.scenarios.faults import RACES

# Some frameworks are racy in themselves, so one bad clean run does not condemn an adapter,
CLEAN_TRIES = 3
# and one bad try does not fail a build.
GATE_TRIES = round(WORSE_TRIES / WORSE_SHARE)
EXPLORE_TRIES = 2
# A race that spoils one try in five escapes 20 tries once in 87 times.
BISECT_TRIES, RACY_BISECT_TRIES = 5, 20
_NOT_SEEN = "A double consumption was not seen"


def another_try(
    tries: Sequence[Trial], most: int, until: Callable[[Trial], object] = lambda last: False
) -> bool:
    """A trial gets `most` tries, or fewer if `until` holds for the last one."""
    return not tries or (len(tries) < most and not until(tries[-1]))


def confirmed(run: Callable[[], Trial], baseline: Baseline) -> Trial:
    """A trial that is worse than its baseline is run again, until the gate's verdict is certain."""

    def worse_tries(trial: Trial) -> int:
        return max((c.worse_tries for c in trial_changes(baseline, trial) if c.worse), default=0)

    def certain(_: Trial) -> bool:
        worse = sum(map(worse_tries, tries))
        within_reach = worse + GATE_TRIES - len(tries) >= WORSE_TRIES
        return not worse or worse >= WORSE_TRIES or not within_reach

    tries: list[Trial] = []
    while another_try(tries, GATE_TRIES, until=certain):
        tries.append(run())
    return replace(combined(tries), unconfirmed=0 < sum(map(worse_tries, tries)) < WORSE_TRIES)


def combined(tries: Sequence[Trial]) -> Trial:
    """Repeats of one trial as one: the worst of them, with the counts of all."""
    worst = min(tries, key=lambda t: sorted(map(WORST_FIRST.index, t.verdicts.values())))
    count = sum(t.tries for t in tries)
    failed = sum(t.failed_tries for t in tries)
    differ = any(t.verdicts != worst.verdicts or t.intermittent for t in tries)
    kept = tuple(note for note in worst.notes if not note.startswith(_NOT_SEEN))
    raced = any(event.detail.get("kind") in RACES for event in worst.history)
    if raced and worst.verdicts.get("CO") == "pass":
        kept += (f"{_NOT_SEEN} in {count} {'try' if count == 1 else 'tries'}.",)
    each = tuple(one for t in tries for one in t.varied or [t.shown()] * t.tries)
    varied = each if any(one != each[0] for one in each) else ()
    return replace(
        worst, tries=count, failed_tries=failed, intermittent=differ, notes=kept, varied=varied
    )
