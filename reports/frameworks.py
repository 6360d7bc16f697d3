"""Targets gathered by framework: as it comes, its best set-up, and each of its causes once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from resume_conformance.reports.harm import rank
from resume_conformance.reports.matrix import OURS, framework_of, unpinned
from resume_conformance.reports.shipped_code import recipes_of
from resume_conformance.reports.standing import Problem, Standing
from resume_conformance.reports.triggers import rarity

# Each framework's name, and its profile with default settings. Any other comes as its first target.
_AS_IT_COMES = {
    "agent-framework": ("Agent Framework", "file"),
    "agno": ("Agno", "agent"),
    "autogen": ("AutoGen", "team"),
    "crewai": ("CrewAI", "persist"),
    "dbos": ("DBOS", "no-reply-key"),
    "google-adk": ("Google ADK", "sqlite"),
    "haystack": ("Haystack", "agent"),
    "langchain": ("LangChain", "agent"),
    "langchain-js": ("LangChain.js", "agent"),
    "langgraph": ("LangGraph", "async"),
    "langgraph-js": ("LangGraph.js", "sqlite"),
    "llama-index": ("LlamaIndex", "snapshot"),
    "mastra": ("Mastra", "workflow"),
    "openai-agents": ("OpenAI Agents", "session"),
    "openai-agents-js": ("OpenAI Agents JS", "state"),
    "pydantic-ai": ("Pydantic AI", "history"),
    "strands": ("Strands", "snapshot"),
    "temporal": ("Temporal", "latest-answer"),
    "vercel-ai": ("Vercel AI SDK", "agent"),
}
# Where a target's summary does not say what sets it apart from the framework as it comes.
_SET_UP_IN_WORDS = {
    "dbos/sqlite": "With an idempotency key on each answer",
    "pydantic-ai/dbos": "On DBOS",
    "temporal/dev-server": "With signals that name their question",
}


@dataclass(frozen=True, slots=True)
class SharedCause:
    """A cause, on each of the targets that it affects. The first is the evidence."""

    affects: tuple[tuple[Standing, Problem], ...]

    @property
    def example(self) -> Problem:
        return self.affects[0][1]


@dataclass(frozen=True)
class Framework:
    id: str
    set_ups: tuple[Standing, ...]

    @property
    def name(self) -> str:
        return _AS_IT_COMES.get(self.id, (self.id, ""))[0]

    @property
    def is_ours(self) -> bool:
        return self.id in OURS

    @property
    def ran_here(self) -> bool:
        return not all(standing.published for standing in self.set_ups)

    @cached_property
    def as_it_comes(self) -> Standing:
        """Of several versions of it, the newest, which merged results have last."""
        by_id = {unpinned(s.id): s for s in self.set_ups}
        _, profile = _AS_IT_COMES.get(self.id, ("", ""))
        first = min(by_id.values(), key=lambda standing: bool(standing.workaround_for))
        return by_id.get(f"{self.id}/{profile}", first)

    @cached_property
    def best(self) -> Standing:
        return min(self.set_ups, key=self._badness)

    def _badness(self, standing: Standing) -> tuple[int, ...]:
        """Harm that is unjudged counts as harm, so that asking less is no way to be the best."""
        answers = standing.answers
        return (
            bool(standing.not_run),
            2 * _judged(standing) < _judged(self.as_it_comes),
            sum(not answer.harmless for answer in answers),
            sum(answer.kind == "unjudged" for answer in answers),
            -sum(rarity(answer.condition) for answer in answers if answer.kind == "yes"),
            -sum(answer.asked.judged for answer in answers),
            bool(standing.workaround_for),
            len(standing.problems),
            standing is not self.as_it_comes,
        )

    def in_words(self, standing: Standing) -> str:
        if recipes_of(standing):
            base = (s.summary for s in self.set_ups if unpinned(s.id) == standing.workaround_for)
            return f"With our recipe: {next(base, '') or standing.workaround_for}"
        return _SET_UP_IN_WORDS.get(standing.id) or standing.summary or standing.id

    @cached_property
    def causes(self) -> list[SharedCause]:
        """The worst harm comes first. Evidence from this run is preferred to what is published."""
        groups: dict[str, list[tuple[Standing, Problem]]] = {}
        for standing in self.set_ups:
            for problem in standing.problems:
                groups.setdefault(problem.cause.id, []).append((standing, problem))
        causes = [SharedCause(tuple(sorted(g, key=self._weight))) for g in groups.values()]
        return sorted(causes, key=lambda cause: (rank(cause.example.harm), -len(cause.affects)))

    def _weight(self, found: tuple[Standing, Problem]) -> tuple[int, bool, bool]:
        standing, problem = found
        return rank(problem.harm), bool(standing.published), standing is not self.as_it_comes


def _judged(standing: Standing) -> int:
    return max(answer.asked.judged for answer in standing.answers)


def frameworks_of(standings: Sequence[Standing]) -> list[Framework]:
    """Those that ran here come first. A workaround belongs to the framework that it mends."""
    groups: dict[str, list[Standing]] = {}
    for standing in sorted(standings, key=lambda standing: bool(standing.workaround_for)):
        groups.setdefault(framework_of(standing.workaround_for or standing.id), []).append(standing)
    frameworks = (Framework(id_, tuple(group)) for id_, group in groups.items())
    return sorted(frameworks, key=lambda framework: (not framework.ran_here, framework.id))
