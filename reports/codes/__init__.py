"""Every kind of finding."""

from resume_conformance.reports.codes.parked import PARKED_CODES
from resume_conformance.reports.codes.sweeps import SWEEP_CODES
from resume_conformance.reports.codes.trials import TRIAL_CODES

__all__ = ["CODES", "SWEEP_CODES", "TRIAL_CODES"]

CODES = PARKED_CODES | SWEEP_CODES | TRIAL_CODES
