"""From options to the targets, scenarios and interpreters of a run."""
