"""Every named scenario, by id, in the order in which they run."""

from resume_conformance.scenarios.catalog.core import CORE
from resume_conformance.scenarios.catalog.infrastructure import INFRASTRUCTURE, WRITE_SWEEPS
from resume_conformance.scenarios.catalog.shapes import SHAPES

SCENARIOS = {s.id: s for s in (*CORE, *INFRASTRUCTURE, *SHAPES, *WRITE_SWEEPS)}
