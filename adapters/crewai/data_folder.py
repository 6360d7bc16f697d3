"""Where CrewAI keeps its default databases, that of states and pending questions among them."""

import os

from resume_conformance import AgentRun, Run


def keep_data_in_store(run: Run | AgentRun) -> None:
    os.environ["CREWAI_STORAGE_DIR"] = str(run.store)
