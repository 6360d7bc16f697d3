"""LangGraph.js's rows of the matrix."""

from resume_conformance import Target
from resume_conformance.adapters.langgraph_js.known_issues import KNOWN
from resume_conformance.adapters.node_target import node_target

SAVER = ("@langchain/langgraph-checkpoint-sqlite", "@langchain/core", "zod")
_CALLS = {
    "start": "invoke({}, config)",
    "recover": "invoke(null, config)",
    "reply": "invoke(new Command({ resume: { [interruptId]: answer } }), config)",
}


def resume_conformance_targets() -> list[Target]:
    return [
        node_target(
            f"langgraph-js/{profile}",
            f"langgraph_js/{file}",
            f"{api} on SqliteSaver, with default settings",
            ("@langchain/langgraph@>=1.0.7", *SAVER),
            ["@langchain/langgraph-checkpoint"],
            calls=_CALLS | more_calls,
            known=KNOWN[profile],
        )
        for profile, file, api, more_calls in (
            ("sqlite", "graph.mjs", "StateGraph", {"fork": "invoke(null, parkedConfig)"}),
            ("functional", "functional.mjs", "entrypoint and task", {}),
        )
    ]
