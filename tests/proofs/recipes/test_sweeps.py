"""The second proof of each recipe: its application in examples/recipes is swept.

A whole sweep takes minutes, so only a sample of points is tried. RESUME_SWEEP_POINT='*' tries all.
"""

import os
import sys
from functools import partial
from importlib import import_module

import pytest
from support import ROOT

EXAMPLES = ROOT / "examples" / "recipes"
APPS = {
    "langgraph_app": ("workflow.toml", "langchain_openai"),
    "langchain_app": ("agent.toml", "langchain_openai"),
    "crewai_flow_app": ("workflow.toml", "crewai"),
    "crewai_agent_app": ("unattended.toml", "crewai"),
    "llama_index_workflow_app": ("workflow.toml", "workflows"),
    "llama_index_agent_app": ("agent.toml", "llama_index.llms.openai"),
    "pydantic_graph_app": ("workflow.toml", "pydantic_graph.persistence"),
    "autogen_team_app": ("team.toml", "autogen_ext"),
    "autogen_agent_app": ("unattended.toml", "autogen_ext"),
}
# Where an asking step has ended before its question is read, and a write could trail the next tool.
ALSO = {"llama_index_workflow_app": ["write-[1-8]/after"], "langchain_app": ["write-8/*"]}


@pytest.fixture
def sweep(crash_sweep, monkeypatch):
    def run(name, **options):
        config, framework = APPS[name]
        pytest.importorskip(framework)
        # The mock needs no certificates, and each client would take a while to load them.
        monkeypatch.setenv("SSL_CERT_FILE", "")
        monkeypatch.setenv("SSL_CERT_DIR", os.devnull)
        monkeypatch.syspath_prepend(EXAMPLES)
        app = import_module(name)
        sample = ["post-refunds/after", "post-messages/outage", *ALSO.get(name, ())]
        if hasattr(app, "answer"):
            sample.append("reply/race")
            options |= {"reply": partial(app.answer, "yes"), "reject": partial(app.answer, "no")}
        options["point"] = os.environ.get("RESUME_SWEEP_POINT", "").split() or sample
        return crash_sweep(app.start, app.start, config=EXAMPLES / config, **options)

    yield run
    for name in ("shop", *APPS):
        sys.modules.pop(name, None)


def test_each_recipe_has_its_application():
    sources = "".join((EXAMPLES / f"{name}.py").read_text() for name in APPS)
    for recipe in ROOT.glob("adapters/*/*recipe.py"):
        assert f"adapters.{recipe.parent.name}.{recipe.stem} import" in sources


@pytest.mark.parametrize("name", sorted(APPS.keys() - {"langchain_app"}))
def test_the_application_is_safe(sweep, name):
    sweep(name)


def test_the_application_on_postgres_is_safe(sweep, postgres, postgres_port):
    sweep("langchain_app", store=f"127.0.0.1:{postgres_port}")
