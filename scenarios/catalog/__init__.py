"""Every named scenario, by id, in the order in which they run."""

from resume_conformance.scenarios.catalog.agents import AGENT_CLEAN, AGENTS
from resume_conformance.scenarios.catalog.core import CLEAN, CORE
from resume_conformance.scenarios.catalog.deployment import DEPLOYMENT
from resume_conformance.scenarios.catalog.infrastructure import INFRASTRUCTURE, WRITE_SWEEPS
from resume_conformance.scenarios.catalog.shapes import SHAPES

SCENARIOS = {
    s.id: s for s in (*CORE, *INFRASTRUCTURE, *SHAPES, *DEPLOYMENT, *WRITE_SWEEPS, *AGENTS)
}
# For each kind of target, the scenario that must go right before its adapter is believed.
CLEAN_OF = {"graph": CLEAN, "agent": AGENT_CLEAN}
