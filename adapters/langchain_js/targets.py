"""LangChain.js's row of the matrix."""

from resume_conformance import Target
from resume_conformance.adapters.langchain_js.known_issues import KNOWN
from resume_conformance.adapters.langgraph_js.targets import SAVER
from resume_conformance.adapters.node_target import node_target


def resume_conformance_targets() -> list[Target]:
    return [
        node_target(
            "langchain-js/agent",
            "langchain_js/agent.mjs",
            "createAgent with humanInTheLoopMiddleware on SqliteSaver, with default settings",
            ("langchain@>=1.2.3", "@langchain/openai", "@langchain/langgraph", *SAVER),
            ["@langchain/mcp-adapters"],
            kind="agent",
            calls={
                "start": "agent.invoke({ messages: [message] }, config)",
                "recover": "agent.invoke(null, config)",
                "reply": "agent.invoke(new Command({ resume: { decisions } }), config)",
            },
            known=KNOWN,
        )
    ]
