"""Shares trials out among xdist's workers, so that few of them import the same framework."""

from itertools import takewhile
from typing import Any

from xdist.scheduler import WorkStealingScheduling

# A worker with fewer items than this counts as idle.
_FEWEST = 2


class ByFramework(WorkStealingScheduling):  # type: ignore[misc]
    """An idle worker gets the next framework's trials. It takes some of another worker's only
    when no framework is left."""

    def _send_tests(self, node: Any, num: int) -> None:
        frameworks = [self.collection[index].partition("/")[0] for index in self.pending[:num]]
        alike = len(list(takewhile(lambda name: name == frameworks[0], frameworks)))
        super()._send_tests(node, min(num, max(alike, _FEWEST)))
