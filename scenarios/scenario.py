"""A scenario: a workflow, the faults that strike it, and the properties that are judged."""

from __future__ import annotations

from dataclasses import asdict, dataclass, replace

from resume_conformance.scenarios.faults import REDEPLOYS, RUINS, Fault, Judged
from resume_conformance.scenarios.graph.workflow import Data, Workflow


@dataclass(frozen=True)
class Scenario:
    """The run is started, recovered after each crash, and answered whenever it parks.

    Every answer is yes, except to the questions in `declines`. Of several open questions the
    one written first is answered first, unless `answers_reversed`.
    """

    id: str
    summary: str
    workflow: Workflow
    faults: tuple[Fault, ...]
    judges: tuple[Judged, ...]
    declines: tuple[str, ...] = ()
    answers_reversed: bool = False
    thorough: bool = False

    @property
    def kind(self) -> str:
        """A target is asked only the scenarios of its own kind."""
        return "agent" if self.workflow.turns else "graph"

    @property
    def raises_in_later_round(self) -> bool:
        """Whether an exception after a loop's first round is all that could explain a refusal."""
        faults = [(fault.kind, fault.round > 0) for fault in self.faults]
        return faults == [("exception", True)] and not self.workflow.value

    def unharmed(self) -> Scenario:
        """The same without what harms the store or the state, or with its exception in the first
        round, to see what a refusal is due to."""
        if self.raises_in_later_round:
            return replace(self, faults=(replace(self.faults[0], round=0),))
        faults = []
        for fault in self.faults:
            if fault.kind == "invalid-state":
                faults.append(replace(fault, kind="exception"))
            elif fault.kind not in (*RUINS, *REDEPLOYS):
                faults.append(replace(fault, then=""))
        return replace(self, workflow=replace(self.workflow, value=""), faults=tuple(faults))

    def to_data(self) -> Data:
        data = {
            "id": self.id,
            "summary": self.summary,
            "workflow": self.workflow.to_data(),
            "faults": [{k: v for k, v in asdict(fault).items() if v} for fault in self.faults],
            "judges": list(self.judges),
            "declines": list(self.declines),
            "answers_reversed": self.answers_reversed,
        }
        return {key: value for key, value in data.items() if value}

    @classmethod
    def from_data(cls, data: Data) -> Scenario:
        return cls(
            data["id"],
            data.get("summary", ""),
            Workflow.from_data(data["workflow"]),
            tuple(Fault(**fault) for fault in data.get("faults", ())),
            tuple(data.get("judges", ())),
            tuple(data.get("declines", ())),
            data.get("answers_reversed", False),
        )
