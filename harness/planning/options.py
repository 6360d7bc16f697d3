"""The options of a run, declared once for pytest, for the command and for pyproject.toml.

Every pytest run imports this, so it imports nothing.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Each `--x` of `resume-conformance run` is `--resume-x` in pytest. Unset options are None.
OPTIONS: "dict[str, dict[str, Any]]" = {
    "target": {
        "action": "append",
        "metavar": "T",
        "help": "a target's id, its framework, or a glob (default: all that are installed)",
    },
    "scenario": {
        "action": "append",
        "metavar": "S",
        "help": "a scenario's id, its workflow, or a glob (default: all but the exhaustive ones)",
    },
    "out": {"metavar": "DIR", "help": "the report's folder (default: resume-report)"},
    "isolation": {
        "metavar": "fork|spawn",
        "help": "fork workers from a warm process (default), or start fresh interpreters",
    },
    "repeat": {"metavar": "N", "help": "run each trial N times, to find intermittent ones"},
    "thorough": {
        "action": "store_true",
        "help": "add the exhaustive scenarios, and the targets that are slow or need a server",
    },
    "deadline": {
        "metavar": "SECONDS",
        "help": "how long a worker may be silent before it counts as hung (default: 20)",
    },
    "keep": {"metavar": "DIR", "help": "keep each trial's folder, with its store, in DIR"},
    "strict": {"action": "store_true", "help": "fail on any violation"},
    "baseline": {"metavar": "FILE", "help": "fail on any change for the worse from FILE"},
    "update-baseline": {"action": "store_true", "help": "write the baseline instead"},
    "against": {
        "metavar": "TARGET",
        "help": "run TARGET too, and fail on a violation that it does not share",
    },
    "langgraph-saver": {
        "metavar": "MODULE:FACTORY",
        "help": "test your LangGraph checkpointer, as langgraph/custom and langgraph/custom-async",
    },
    "with": {
        "action": "append",
        "metavar": "REQUIREMENT",
        "help": "run in a cached environment that has, say, langgraph==1.2.9 or "
        "npm:@mastra/core@1.55.0",
    },
    "exclude-newer": {
        "metavar": "DAY",
        "help": "with --with, install nothing that was published after this day: 2026-03-01",
    },
    "python": {"metavar": "PATH", "help": "run workers with this interpreter"},
    "upgrade-from": {
        "action": "append",
        "metavar": "REQUIREMENT",
        "help": "park or kill each run under this version, and resume it under the current one",
    },
}
