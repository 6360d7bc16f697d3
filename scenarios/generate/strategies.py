"""Hypothesis strategies for workflows and faults, within what a target can do."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import count

from hypothesis import assume
from hypothesis import strategies as st

from resume_conformance.scenarios import faults as kinds
from resume_conformance.scenarios.abilities import Ability
from resume_conformance.scenarios.faults import Aftermath, Fault, Group
from resume_conformance.scenarios.graph.links import route
from resume_conformance.scenarios.graph.state import answer_field
from resume_conformance.scenarios.graph.values import VALUE_KINDS
from resume_conformance.scenarios.graph.workflow import (
    Block,
    Loop,
    Nested,
    Node,
    Parallel,
    Step,
    Switch,
    Workflow,
)
from resume_conformance.scenarios.rules import fair_judges, first_flaw
from resume_conformance.scenarios.scenario import Scenario

# Past this many steps, only plain ones are added.
ROOMY_STEPS = 7

Choice = tuple[str, Aftermath]


def _plain(group: Group) -> list[Choice]:
    return [(name, "") for name in kinds.kinds_of(group)]


_CRASHES, _REPLIES = _plain("crash"), _plain("reply")
_RUINS: list[Choice] = [("kill-on-entry", then) for then in ("erase", *kinds.DAMAGES)]
# Each family gets its own share of the examples, so no property depends on luck for its turn.
# The first fault of a mixing family is joined by others; the rest would make those unfair.
_MIXING: tuple[list[Choice], ...] = (
    _CRASHES,
    _CRASHES,
    _REPLIES,
    _REPLIES,
    _plain("fork"),
    [("kill-on-entry", "copy")],
)
_ALONE = (_plain("bad-value"), _RUINS + _plain("bad-store"), _plain("timing"))


def generated(workflow: Workflow, faults: Sequence[Fault]) -> Scenario:
    summary = "; ".join(map(str, faults)) or "no fault"
    judges = fair_judges(workflow, tuple(faults))
    return Scenario("generated/example", f"{summary}.", workflow, tuple(faults), judges)


class _Builder:
    def __init__(self, draw: st.DrawFn, abilities: Collection[Ability]) -> None:
        self._draw, self._abilities = draw, abilities
        self._numbers = count(1)
        self._steps = 0
        self._questions: list[str] = []
        self._looped = False

    def workflow(self, must_ask: bool) -> Workflow:
        blocks: list[Block] = [self._step(calls=False), *self._middle(0, True, False)]
        if must_ask and not self._questions:
            blocks.append(self._step(asks=1))
        return Workflow((*blocks, self._step(calls=True)))

    def _step(self, calls: bool | None = None, asks: int = 0) -> Step:
        self._steps += 1
        questions = tuple(f"q{len(self._questions) + n + 1}" for n in range(asks))
        self._questions += questions
        calls = self._draw(st.sampled_from((True, True, False))) if calls is None else calls
        return Step(f"step{next(self._numbers)}", calls, questions)

    def _middle(self, depth: int, may_ask: bool, in_loop: bool) -> list[Block]:
        """Blocks to go between two steps."""
        blocks: list[Block] = []
        answerable: list[str] = []
        for _ in range(self._draw(st.integers(0, 1 if depth else 3))):
            after_node = not blocks or isinstance(blocks[-1], Step | Nested)
            shapes = ["parallel"] + ["switch"] * 2 * bool(answerable and not in_loop)
            shapes += ["loop"] * (not self._looped)
            allowed = [s for s in shapes if s in self._abilities and after_node and self._roomy]
            match self._draw(st.sampled_from(["node", "node", *allowed])):
                case "parallel":
                    asking = may_ask and "parallel-questions" in self._abilities
                    branches = [self._nodes(depth, asking, in_loop) for _ in range(2)]
                    blocks.append(Parallel(tuple(branches)))
                case "switch":
                    yes, no = (self._nodes(depth, may_ask, in_loop) for _ in range(2))
                    blocks.append(Switch(self._draw(st.sampled_from(answerable)), yes, no))
                case "loop":
                    self._looped = True
                    blocks.append(Loop((*self._nodes(depth, may_ask, True), self._step()), 2))
                case _:
                    blocks.append(node := self._node(depth, may_ask, in_loop))
                    answerable += node.asks if isinstance(node, Step) else ()
        return blocks

    def _nodes(self, depth: int, may_ask: bool, in_loop: bool) -> tuple[Node, ...]:
        length = self._draw(st.integers(1, 2 if self._roomy else 1))
        return tuple(self._node(depth, may_ask, in_loop) for _ in range(length))

    def _node(self, depth: int, may_ask: bool, in_loop: bool) -> Node:
        choices = [0, 0, 0]
        if may_ask and "questions" in self._abilities and len(self._questions) < 3:
            choices += [1, 1] + [2] * ("questions-in-one-step" in self._abilities)
        if "nested" in self._abilities and depth < 2 and self._roomy:
            choices.append(-1)
        if (asks := self._draw(st.sampled_from(choices))) >= 0:
            return self._step(asks=asks)
        name = f"sub{next(self._numbers)}"
        first = self._node(2, may_ask, in_loop)
        inner = (first, *self._middle(depth + 1, may_ask, in_loop), self._step())
        return Nested(name, Workflow(inner))

    @property
    def _roomy(self) -> bool:
        return self._steps < ROOMY_STEPS


def _possible(choices: Sequence[Choice], abilities: Collection[Ability]) -> list[Choice]:
    def needed(kind: str, then: Aftermath) -> list[Ability]:
        fault = Fault(kind, then=then)
        return ["questions", *fault.needs] if fault.place == "question" else [*fault.needs]

    return [choice for choice in choices if all(a in abilities for a in needed(*choice))]


def _placed(draw: st.DrawFn, choice: Choice, plain: Scenario) -> list[Fault]:
    """The fault at a place on the run's route where it is well formed, if there is one."""
    kind, then = choice
    workflow = plain.workflow
    if kind in kinds.WRITE_KILLS:
        return [Fault(kind, count=draw(st.integers(1, 3 * len(workflow.steps))))]
    if kinds.KINDS[kind].place == "run":
        return [Fault(kind)]
    answers = {answer_field(q): "yes" for q in workflow.askers if q not in plain.declines}
    places = list(route(workflow.blocks, answers))
    if kinds.KINDS[kind].place == "question":
        places = [(q, round_) for step, round_ in places for q in workflow.steps[step].asks]
    racers = draw(st.integers(2, 4)) if kind in ("racing-replies", "racing-threads") else 0
    faults = (Fault(kind, at, round_, racers, then) for at, round_ in places)
    sound = [fault for fault in faults if not first_flaw(replace(plain, faults=(fault,)))]
    return [draw(st.sampled_from(sound))] if sound else []


def strategies(abilities: Collection[Ability]) -> list[st.SearchStrategy[Scenario]]:
    """One strategy for each family of faults that the target can take."""
    families = [(_possible(family, abilities), family in _MIXING) for family in (*_MIXING, *_ALONE)]
    return [_scenarios(abilities, family, mixing) for family, mixing in families if family]


@st.composite
def _scenarios(
    draw: st.DrawFn, abilities: Collection[Ability], family: list[Choice], mixing: bool
) -> Scenario:
    chosen = [draw(st.sampled_from(family))]
    workflow = _Builder(draw, abilities).workflow(must_ask=Fault(chosen[0][0]).place == "question")
    if mixing:
        chosen += draw(
            st.lists(st.sampled_from(_possible(_CRASHES + _REPLIES, abilities)), max_size=2)
        )
    elif chosen[0][0] == "write-error" and "kill-in-step" in abilities:
        chosen.append(("kill-during-call", ""))
    if all(kind in kinds.KILLS and not then for kind, then in chosen) and draw(st.booleans()):
        workflow = replace(workflow, value=draw(st.sampled_from(VALUE_KINDS)))
    declines = tuple(q for q in workflow.askers if draw(st.booleans()))
    reversed_ = len(workflow.askers) > 1 and draw(st.booleans())
    plain = replace(generated(workflow, ()), declines=declines)
    faults = [fault for choice in chosen for fault in _placed(draw, choice, plain)]
    assume(faults or workflow.askers)
    return replace(generated(workflow, faults), declines=declines, answers_reversed=reversed_)
