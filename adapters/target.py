"""How a plugin declares a target, without importing its framework."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any


@dataclass(frozen=True)
class Known:
    """A known cause of findings, with advice. It never changes a verdict.

    A finding gets the first one of its target that fits it. Each of `properties`, `scenarios`,
    `codes`, `faults`, `shapes` and `errors` that is given must have an entry that fits.
    """

    properties: Sequence[str]
    advice: str
    scenarios: Sequence[str] = ("*",)
    """Globs of ids. Generated scenarios have other ids, so prefer `faults` and `shapes`."""
    codes: Sequence[str] = ("*",)
    """Globs of the findings' codes."""
    announced: str = ""
    """The address of the page where the framework's own docs say that this happens."""
    _: KW_ONLY
    faults: Sequence[str] = ()
    """Globs of the kinds of the scenario's faults, or of what they then do to the store."""
    shapes: Sequence[str] = ()
    """Abilities that the scenario needs, or `value:KIND` for the sample value in its state."""
    errors: Sequence[str] = ()
    """Globs of the exception with which the run was refused: its name, or `Name: message`."""
    id: str = ""
    """A stable name. Entries that share one are several ways to recognise one cause."""
    title: str = ""
    explanation: str = ""
    """Markdown, for the page of findings."""
    example: str = ""
    """A scenario that shows it every time: its id, or the path of a saved one."""
    reproduction: str = ""
    """The path of a script that shows it with the framework alone."""
    upstream_report: str = ""
    """The address of a bug report."""
    workaround: str = ""
    """The id of the target that applies the advice, and on which `example` passes."""
    since: str = ""
    """From which release it shows."""


@dataclass(frozen=True)
class Target:
    """One row of the matrix. Plugins return these from `resume_conformance_targets()`."""

    id: str
    """`framework/profile`."""
    factory: str
    """`module:name` of the adapter's class, or the path of a JavaScript adapter's file. Only
    workers import it."""
    summary: str = ""
    options: Mapping[str, Any] = field(default_factory=dict)
    """JSON keyword arguments for the factory. Reports show them, so keep secrets out."""
    requires: Sequence[str] = ()
    """Requirements, as pip takes them or as `npm:NAME@>=VERSION`, the main one first. Their
    versions are reported."""
    also_report: Sequence[str] = ()
    """Other distributions whose versions matter."""
    calls: Mapping[str, str] = field(default_factory=dict)
    """The framework's calls that the adapter makes, by operation, for the report."""
    env: Mapping[str, str] = field(default_factory=dict)
    """Environment variables for its workers. Reports never show them."""
    search_path: Sequence[str] = ()
    """Folders that its workers add to `sys.path`."""
    preload: Sequence[str] = ()
    """Modules to import once, beside the factory's, in the process that workers fork from."""
    default: bool = True
    """False if it needs a server or is slow: it then runs when named, or under --thorough."""
    missing: str = ""
    """What this machine lacks for it besides packages, and how to get that."""
    known: Sequence[Known] = ()
    user_must: Sequence[str] = ()
    """What the adapter does that the framework's users would have to do too, a sentence each."""
    workaround_for: str = ""
    """The id of the target to which this one adds a recipe. Name such a one `workaround/...`."""
    kind: str = "graph"
    """Or "agent", for an `AgentAdapter`. A target is asked only the scenarios of its kind."""
    warm_up: bool = False
    """Whether throwaway runs come before workers fork, which makes them faster. Set it only if
    the framework keeps nothing of a run in its process, as `--isolation spawn` will show."""
    parked: str = ""
    """`module:name` of its framework's `ParkedRuns`, if it offers the command `parked`."""

    @property
    def framework(self) -> str:
        return self.id.partition("/")[0]

    @property
    def on_node(self) -> bool:
        return self.factory.lower().endswith((".mjs", ".js")) and ":" not in self.factory

    def workaround(self, name: str, factory: str, recipe: str, **changes: Any) -> "Target":
        """The target `workaround/NAME`, whose adapter applies the file `recipe` to this one."""
        own: dict[str, Any] = {
            "id": f"workaround/{name}",
            "factory": factory,
            "summary": f"{self.id} with the recipe in {recipe}",
            "options": {},
            "calls": {},
            "default": False,
            "warm_up": False,
            "known": (),
            "user_must": (f"Copy {recipe}, and use it as its first lines show.",),
            "workaround_for": self.id,
        }
        return replace(self, **own | changes)
